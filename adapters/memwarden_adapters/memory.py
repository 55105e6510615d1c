"""The `memory` adapter: nothing outlives the process."""

from collections.abc import Mapping, Sequence

from .interface import Adapter, Description, Hit, Page, Record, SearchRequest, Stored
from .text.index import TextIndex


class MemoryAdapter(Adapter):
    def __init__(self) -> None:
        self._bodies: dict[str, dict[str, str]] = {}
        self._index = TextIndex()

    def describe(self) -> Description:
        return Description(backend_kind="in_memory")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        for record in records:
            self._bodies.setdefault(record.partition, {})[record.key] = record.body
            self._index.add(record.partition, record.key, record.memory_id, record.text)
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        bodies = self._bodies.get(partition, {})
        return {handle: bodies[handle] for handle in handles if handle in bodies}

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        for handle in handles:
            self._bodies.get(partition, {}).pop(handle, None)
            self._index.remove(partition, handle)

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        return self._index.search(request)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        bodies = self._bodies.get(partition, {})
        keys = sorted(key for key in bodies if key > (cursor or ""))[:limit]
        records = [Stored(handle=key, key=key, body=bodies[key]) for key in keys]
        return Page(records=records, cursor=keys[-1] if len(keys) == limit else None)
