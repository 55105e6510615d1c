"""The `memory` adapter: nothing outlives the process."""

from collections.abc import Mapping, Sequence

from .interface import Adapter, Description, Page, Record, Stored


class MemoryAdapter(Adapter):
    def __init__(self) -> None:
        self._bodies: dict[str, dict[str, str]] = {}

    def describe(self) -> Description:
        return Description(backend_kind="in_memory", has_search=False, erasure="bytes_gone")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        for record in records:
            self._bodies.setdefault(record.partition, {})[record.key] = record.body
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        bodies = self._bodies.get(partition, {})
        return {handle: bodies[handle] for handle in handles if handle in bodies}

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        for handle in handles:
            self._bodies.get(partition, {}).pop(handle, None)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        bodies = self._bodies.get(partition, {})
        keys = sorted(key for key in bodies if key > (cursor or ""))[:limit]
        records = [Stored(handle=key, key=key, body=bodies[key]) for key in keys]
        return Page(records=records, cursor=keys[-1] if len(keys) == limit else None)
