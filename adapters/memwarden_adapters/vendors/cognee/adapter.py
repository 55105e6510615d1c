"""Embeds with the gateway's model, and passes each call to the bridge. A record's handle is its key."""

import asyncio
import heapq
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field

from ...embedder import Embedder
from ...interface import (
    Adapter,
    AdapterContext,
    AdapterUnavailable,
    Description,
    Hit,
    Page,
    Record,
    SearchRequest,
    Stored,
)
from ...standalone import UseMark, explaining_failure, folder_missing
from ..embedding import embed
from .folder import FORMAT_FILE, claim, environment
from .process import Bridge

DEFAULT_FOLDER = "cognee"
# Every chunk is embedded before the write's reply, which has a deadline.
MOST_CHARACTERS = 32_000
_CHUNK = 1000
# So that a phrase which one chunk cuts is whole in the next.
_OVERLAP = 100


class CogneeOptions(BaseModel):
    python: Path
    min_similarity: float = Field(default=0.25, ge=0, lt=1)


class CogneeAdapter(Adapter):
    _takes_embedder = True

    def __init__(self, bridge: Bridge, root: Path, mark: UseMark, embedder: Embedder, floor: float) -> None:
        self._bridge = bridge
        self._root = root
        self._mark = mark
        self._embedder = embedder
        self._floor = floor

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        options = context.read_options(CogneeOptions)
        if not (embedder := context._embedder):
            raise AdapterUnavailable("The cognee adapter needs --embedding-model.")
        # Not resolved: a virtual environment's Python is a link, and is known by the link's place.
        python = options.python.expanduser().absolute()
        if not (python.is_file() and os.access(python, os.X_OK)):
            raise AdapterUnavailable(f"The backend's option python: {python} is not a program.")
        root, mark = (context.data_dir / DEFAULT_FOLDER).resolve(), UseMark(context.data_dir, "cognee")
        with explaining_failure(root):
            claim(root, embedder.identity, mark)
            bridge = Bridge(python, root, environment(root, embedder.identity))
        return cls(bridge, root, mark, embedder, options.min_similarity)

    def describe(self) -> Description:
        return Description(backend_kind="cognee", retrieval_mode="semantic", erasure="bytes_gone")

    def refusal(self, record: Record) -> str | None:
        if len(record.text) > MOST_CHARACTERS:
            return f"The cognee adapter takes at most {MOST_CHARACTERS:,} characters of searchable text in a memory."
        return None

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        by_partition: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for record in records:
            own = {"key": record.key, "memory_id": record.memory_id, "text": record.text, "body": record.body}
            by_partition[record.partition].append({**own, "chunks": _chunks(record.text)})
        for partition, group in by_partition.items():
            vectors = await self._embed(list({chunk for record in group for chunk in record["chunks"]}))
            for fields in group:
                fields["vectors"] = {chunk: vectors[chunk] for chunk in fields["chunks"]}
            await self._call("add", partition=partition, records=group)
        if records and not self._mark.is_set:
            await asyncio.to_thread(self._mark.set)
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        return dict(await self._call("fetch", partition=partition, keys=list(handles)))

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        await self._call("remove", partition=partition, keys=list(handles))

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        rows = await self._call("scan", partition=partition, cursor=cursor, limit=limit)
        records = [Stored(handle=key, key=key, body=body) for key, body in rows]
        return Page(records=records, cursor=records[-1].key if len(records) == limit else None)

    async def find_handle(self, partition: str, key: str) -> str | None:
        return key if await self.fetch(partition, [key]) else None

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        (vector,) = (await self._embed([request.query[:_CHUNK]])).values()
        depth = request.limit + len(request.hidden)
        rows = await self._call(
            "search", partitions=list(request.partitions), vector=vector, floor=self._floor, limit=depth
        )
        best = heapq.nlargest(request.limit, (row for row in rows if row[1] not in request.hidden))
        return [Hit(handle=key, memory_id=memory_id, score=score) for score, key, memory_id in best]

    async def check(self) -> None:
        await self._call("check")

    async def scrub(self) -> bool:
        return bool(await self._call("scrub"))

    async def close(self) -> None:
        await self._bridge.close()

    async def _call(self, name: str, **arguments: object) -> Any:
        if not await asyncio.to_thread((self._root / FORMAT_FILE).exists):
            raise folder_missing("cognee")
        return await self._bridge.call(name, **arguments)

    async def _embed(self, texts: Sequence[str]) -> dict[str, list[float]]:
        return dict(zip(texts, (await embed(self._embedder, texts)).tolist(), strict=True)) if texts else {}


def _chunks(text: str) -> list[str]:
    """Stripped, since Cognee strips a text before it asks for its vector."""
    starts = range(0, max(len(text) - _OVERLAP, 1), _CHUNK - _OVERLAP)
    return [chunk for start in starts if (chunk := text[start : start + _CHUNK].strip())]
