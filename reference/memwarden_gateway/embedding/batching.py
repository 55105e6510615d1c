"""Gathers the texts of concurrent callers into shared calls."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeAlias

from memwarden_adapters.embedder import EmbeddingFailed, Vectors

Embed: TypeAlias = Callable[[Sequence[str]], Awaitable[Vectors]]

BATCH = 32


class _Waiting(NamedTuple):
    texts: Sequence[str]
    done: asyncio.Future[Vectors]


class Batcher:
    """Nothing waits for company: a batch is whatever gathered while every lane was busy."""

    def __init__(self, embed: Embed, lanes: int) -> None:
        self._embed = embed
        self._most_lanes = lanes
        self._queue: deque[_Waiting] = deque()
        self._lanes: set[asyncio.Task[None]] = set()

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A caller with more than BATCH texts should bring them in turns, so that others get in between."""
        waiting = _Waiting(texts, asyncio.get_running_loop().create_future())
        self._queue.append(waiting)
        self._lanes = {lane for lane in self._lanes if not lane.done()}
        if len(self._lanes) < self._most_lanes:
            self._lanes.add(asyncio.create_task(self._drain()))
        return await waiting.done

    async def close(self) -> None:
        for lane in self._lanes:
            lane.cancel()
        await asyncio.gather(*self._lanes, return_exceptions=True)

    async def _drain(self) -> None:
        while self._queue:
            group = [self._queue.popleft()]
            while self._queue and sum(len(each.texts) for each in (*group, self._queue[0])) <= BATCH:
                group.append(self._queue.popleft())
            await self._serve(group)

    async def _serve(self, group: list[_Waiting]) -> None:
        if not (group := [each for each in group if not each.done.done()]):
            return
        try:
            vectors = await self._embed([text for each in group for text in each.texts])
        except Exception as error:
            # One caller's text is no reason to fail the others.
            can_part = len(group) > 1 and isinstance(error, EmbeddingFailed) and error.blames_text
            for each in group:
                if can_part:
                    await self._serve([each])
                elif not each.done.done():
                    each.done.set_exception(error)
            return
        for texts, done in group:
            own, vectors = vectors[: len(texts)], vectors[len(texts) :]
            if not done.done():
                done.set_result(own)
