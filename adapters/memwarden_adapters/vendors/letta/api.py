"""The calls to Letta. Replies are read raw, since the SDK would build 4,096 floats for each passage."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from letta_client import APIConnectionError, APIStatusError, APITimeoutError, AsyncAPIResponse, AsyncLetta, omit
from letta_client.types.archives.passage_create_many_params import Passage as NewPassage
from pydantic import BaseModel, TypeAdapter, ValidationError

from memwarden import BackendError

from ..failures import answered, unreachable
from .options import LettaOptions
from .passages import Passage, time_of

T = TypeVar("T")

MOST_RESULTS = 100
AT_ONCE = 8

_TIMEOUT_SECONDS = 25
_PLACEHOLDER = "memwarden-placeholder"

# At debug level the SDK logs each request's body.
logging.getLogger("letta_client").setLevel(logging.WARNING)


class Missing(BackendError):
    """Letta answered 404."""


class Archive(BaseModel):
    id: str
    name: str
    description: str | None = None
    embedding_config: dict[str, Any] | None = None


class _Agent(BaseModel):
    id: str
    name: str


class _Result(BaseModel):
    passage: Passage


_AGENT, _AGENTS = TypeAdapter(_Agent), TypeAdapter(list[_Agent])
_ARCHIVE, _ARCHIVES = TypeAdapter(Archive), TypeAdapter(list[Archive])
_PASSAGE, _PASSAGES = TypeAdapter(Passage), TypeAdapter(list[Passage])
_RESULTS = TypeAdapter(list[_Result])


class Api:
    def __init__(self, options: LettaOptions) -> None:
        self._options = options
        self._client = AsyncLetta(
            base_url=str(options.url),
            api_key=options.api_key.get_secret_value() if options.api_key else None,
            timeout=_TIMEOUT_SECONDS,
            max_retries=1,
        )
        # A create that was retried would leave a twin.
        self._once = self._client.with_options(max_retries=0)
        self._places = asyncio.Semaphore(2 * AT_ONCE)
        # The SDK imports each resource at its first use, which would be on the event loop.
        _ = self._client.agents, self._client.archives, self._client.passages

    async def archives(self, *, name: str | None = None, after: str | None = None, limit: int) -> list[Archive]:
        """Oldest first."""
        listing = self._client.archives.with_raw_response.list
        return await self._read(listing(name=name or omit, after=after or omit, limit=limit, order="asc"), _ARCHIVES)

    async def archive(self, archive: str) -> Archive:
        return await self._read(self._client.archives.with_raw_response.retrieve(archive), _ARCHIVE)

    async def create_archive(self, name: str, description: str) -> Archive:
        call = self._once.archives.with_raw_response.create(
            name=name,
            description=description,
            embedding=self._options.embedding or omit,
            embedding_config=self._options.embedding_config() or omit,
        )
        return await self._read(call, _ARCHIVE)

    async def agents_of(self, archive: str) -> list[str]:
        reply = await self._send(self._client.get(f"/v1/archives/{archive}/agents", cast_to=bytes))
        return [agent.id for agent in _parse(reply, _AGENTS) if agent.name != _PLACEHOLDER]

    async def create(self, archive: Archive, passages: Sequence[NewPassage]) -> list[Passage]:
        creating = self._once.archives.passages.with_raw_response
        # Letta's batch route fails on an archive that has no embedding model.
        if archive.embedding_config:
            return await self._read(creating.create_many(archive.id, passages=passages), _PASSAGES)
        return [await self._read(creating.create(archive.id, **passage), _PASSAGE) for passage in passages]

    async def delete(self, passage: Passage) -> None:
        await self._send(self._client.archives.passages.delete(passage.id, archive_id=passage.archive_id))

    async def nearest(self, archive: str, query: str, limit: int) -> list[Passage]:
        return await self._search(archive, query=query, limit=limit)

    async def between(self, archive: str, first: int | None, last: int | None) -> list[Passage]:
        """The oldest hundred, with both ends included."""
        start, end = (omit if instant is None else time_of(instant) for instant in (first, last))
        return await self._search(archive, start_date=start, end_date=end, limit=MOST_RESULTS)

    async def rest_of_instant(self, after: Passage) -> list[Passage]:
        """The later passages with the same time. Only an agent's listing can page by id."""
        found: list[Passage] = []
        async with self._agent_on(after.archive_id) as agent:
            listing, cursor = self._client.agents.passages.with_raw_response.list, after.id
            while True:
                page = await self._read(listing(agent, after=cursor, ascending=True, limit=MOST_RESULTS), _PASSAGES)
                found += [each for each in page if (each.archive_id, each.instant) == (after.archive_id, after.instant)]
                if len(page) < MOST_RESULTS or page[-1].instant > after.instant:
                    return found
                cursor = page[-1].id

    async def close(self) -> None:
        await self._client.close()

    @asynccontextmanager
    async def _agent_on(self, archive: str) -> AsyncIterator[str]:
        if agents := await self.agents_of(archive):
            yield agents[0]
            return
        logging.getLogger(__name__).warning("Attaching a placeholder agent to %s for a moment, to list it.", archive)
        # It is sent no message, so its model is never called.
        creating = self._once.agents.with_raw_response.create(
            name=_PLACEHOLDER,
            llm_config={"model": "none", "model_endpoint_type": "openai", "context_window": 32000},
            include_base_tools=False,
        )
        agent = (await self._read(creating, _AGENT)).id
        try:
            await self._send(self._once.agents.archives.attach(archive, agent_id=agent))
            yield agent
        finally:
            await asyncio.shield(self._send(self._client.agents.delete(agent)))

    async def _search(self, archive: str, **filters: Any) -> list[Passage]:
        # Without an archive, Letta would search them all.
        assert archive
        call = self._client.passages.with_raw_response.search(archive_id=archive, **filters)
        return [result.passage for result in await self._read(call, _RESULTS) if result.passage.archive_id == archive]

    async def _read(self, call: Awaitable[AsyncAPIResponse[Any]], shape: TypeAdapter[T]) -> T:
        return await asyncio.to_thread(_parse, await (await self._send(call)).read(), shape)

    async def _send(self, call: Awaitable[T]) -> T:
        try:
            async with self._places:
                return await call
        except APIStatusError as error:
            failure = answered("Letta", error.status_code)
            raise (Missing(failure.message, failure.details) if error.status_code == 404 else failure) from None
        except APIConnectionError as error:
            raise unreachable("Letta", timed_out=isinstance(error, APITimeoutError)) from None


def _parse(reply: bytes, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_json(reply)
    except ValidationError:
        raise BackendError("Letta's reply could not be read.", {"reason": "bad_reply", "retryable": False}) from None
