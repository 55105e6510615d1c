"""Runs LanceDB's calls in threads, embeds, and fuses words with meaning. A record's handle is its key."""

import asyncio
import heapq
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, Field

from memwarden import BackendError
from memwarden.protocol import RetrievalMode

from ...embedder import Embedder, Vectors
from ...interface import Adapter, AdapterContext, AdapterUnavailable, Description, Hit, Page, Record, SearchRequest
from ...standalone import UseMark, explaining_failure
from ..embedding import embed
from ..partitions import by_partition
from .folder import Folder
from .tables import Tables

T = TypeVar("T")

DEFAULT_FOLDER = "lancedb"
_THREADS = 8
_EMBEDDED_CHARACTERS = 2000
# More than this might outlast a call's deadline, so a larger write is embedded after its reply.
_EMBEDDED_AT_ONCE = 100
_WAIT_FOR_VECTORS_SECONDS = 2.0
_MODES: dict[str, RetrievalMode] = {"text": "lexical", "vector": "semantic", "hybrid": "hybrid"}


class LanceOptions(BaseModel):
    search: Literal["text", "vector", "hybrid"] | None = None
    min_similarity: float = Field(default=0.25, ge=0, lt=1)


class LanceAdapter(Adapter):
    _takes_embedder = True

    def __init__(self, folder: Folder, mark: UseMark, options: LanceOptions, embedder: Embedder | None) -> None:
        self._mode = options.search or ("hybrid" if embedder else "text")
        self._embedder = None if self._mode == "text" else embedder
        self._floor = options.min_similarity
        self._folder = folder
        self._mark = mark
        self._tables = Tables(folder, self._embedder.identity if self._embedder else None)
        # Its own, since they wait for locks.
        self._threads = ThreadPoolExecutor(_THREADS, "memwarden-lancedb")
        self._embedding: dict[str, asyncio.Task[bool]] = {}

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        options = context.read_options(LanceOptions)
        if options.search in ("vector", "hybrid") and not context._embedder:
            raise AdapterUnavailable(f"The lancedb adapter's {options.search} search needs --embedding-model.")
        root, mark = (context.location or context.data_dir / DEFAULT_FOLDER), UseMark(context.data_dir, "lancedb")
        with explaining_failure(root):
            return cls(Folder(root.absolute(), mark), mark, options, context._embedder)

    def describe(self) -> Description:
        return Description(backend_kind="lancedb", retrieval_mode=_MODES[self._mode], erasure="bytes_gone")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        if records and not self._mark.is_set:
            await self._run(self._mark.set)
        is_small = len(records) <= _EMBEDDED_AT_ONCE
        for partition, group in by_partition(records).items():
            vectors = await self._embed([record.text for record in group]) if is_small else None
            await self._run(self._tables.add, partition, group, vectors)
            if self._embedder and not is_small:
                self._start_embedding(partition)
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        return await self._run(self._tables.bodies, partition, handles) if handles else {}

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        if handles:
            await self._run(self._tables.remove, partition, handles)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        records = await self._run(self._tables.page, partition, cursor or "", limit)
        return Page(records=records, cursor=records[-1].key if len(records) == limit else None)

    async def find_handle(self, partition: str, key: str) -> str | None:
        return key if await self._run(self._tables.present, partition, [key]) else None

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        vectors = await self._embed([request.query])
        vector = None if vectors is None else vectors[0]
        if vector is not None and not all(await asyncio.gather(*map(self._is_embedded, request.partitions))):
            message = "Some memories have no vector from this model yet, so they were not searched by meaning."
            request.failures.append(BackendError(message, {"reason": "indexing", "retryable": True}))
        words = "" if self._mode == "vector" else request.query
        # A sum needs both of a row's scores, or its rank would change with the limit.
        depth = None if self._mode == "hybrid" else request.limit + len(request.hidden)
        weight = 0.5 if self._mode == "hybrid" else 1.0

        def best_of(partition: str) -> list[tuple[float, str, str]]:
            by_words, by_meaning = self._tables.search(partition, words, vector, self._floor, depth)
            rows = (row for row in by_words.keys() | by_meaning.keys() if row[0] not in request.hidden)
            scored = ((weight * (by_words.get(row, 0) + by_meaning.get(row, 0)), *row) for row in rows)
            return heapq.nlargest(request.limit, scored)

        found = await asyncio.gather(*(self._run(best_of, partition) for partition in set(request.partitions)))
        best = heapq.nlargest(request.limit, (row for rows in found for row in rows))
        return [Hit(handle=key, memory_id=memory_id, score=score) for score, key, memory_id in best]

    async def scrub(self) -> bool:
        owed = await self._run(self._folder.unscrubbed)
        cleaned = []
        for partition in owed:
            # A damaged table stays owed, and must not keep the others' bytes in their files.
            with suppress(Exception):
                cleaned.append(await self._run(self._tables.scrub, partition))
        return sum(cleaned) == len(owed)

    async def close(self) -> None:
        for task in (tasks := list(self._embedding.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.to_thread(self._threads.shutdown)

    async def _run(self, call: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, call, *arguments)

    async def _embed(self, texts: Sequence[str]) -> Vectors | None:
        if not self._embedder:
            return None
        return await embed(self._embedder, [text[:_EMBEDDED_CHARACTERS] for text in texts])

    async def _is_embedded(self, partition: str) -> bool:
        if not await self._run(self._tables.unembedded, partition, 1):
            return True
        done, _ = await asyncio.wait([self._start_embedding(partition)], timeout=_WAIT_FOR_VECTORS_SECONDS)
        return any(task.result() for task in done)

    def _start_embedding(self, partition: str) -> asyncio.Task[bool]:
        if partition not in self._embedding:
            self._embedding[partition] = asyncio.create_task(self._embed_the_rest(partition))
        return self._embedding[partition]

    async def _embed_the_rest(self, partition: str) -> bool:
        """Each batch is a commit, so the work goes on from there after a restart."""
        try:
            while texts := await self._run(self._tables.unembedded, partition, _EMBEDDED_AT_ONCE):
                vectors = await self._embed(list(texts.values()))
                await self._run(self._tables.set_vectors, partition, list(texts), vectors)
        except Exception:
            # Each search of the partition reports that it is partial, and starts this again.
            return False
        finally:
            del self._embedding[partition]
        return True
