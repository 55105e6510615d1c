"""Waits for a backend that indexes or deletes late. It judges nothing, so the tests stay as strict afterwards."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from time import monotonic

from memwarden_adapters import Adapter, Record, SearchRequest

_POLL_SECONDS = 0.1
_EVERY_HIT = 1000


class Lag:
    """A wait ends once every change has been seen to take effect, or else when the backend's time is up."""

    def __init__(self, adapter: Adapter, seconds: float) -> None:
        self._adapter = adapter
        self._seconds = seconds
        self._has_search = adapter.describe().has_search
        self._texts: dict[tuple[str, str], str] = {}
        self._unindexed: set[tuple[str, str]] = set()
        self._undeleted: set[tuple[str, str]] = set()
        self._is_unobservable = False
        self._deadline = 0.0

    def added(self, record: Record, handle: str) -> None:
        self._texts[record.partition, handle] = record.text
        if self._has_search and any(map(str.isalnum, record.text)):
            self._unindexed.add((record.partition, handle))
        self._deadline = monotonic() + self._seconds

    def removed(self, partition: str, handles: Iterable[str]) -> None:
        places = {(partition, handle) for handle in handles}
        # Nothing shows when a wrong deletion, or the indexing of a record that is already gone, would have happened.
        self._is_unobservable |= bool(places - self._texts.keys() or places & self._unindexed)
        self._unindexed -= places
        self._undeleted |= places & self._texts.keys()
        self._deadline = monotonic() + self._seconds

    async def catch_up(self) -> None:
        while monotonic() < self._deadline and not await self._has_caught_up():
            await asyncio.sleep(_POLL_SECONDS)
        self._unindexed, self._undeleted, self._is_unobservable = set(), set(), False

    async def _has_caught_up(self) -> bool:
        if self._is_unobservable:
            return False
        self._unindexed -= await self._found(self._unindexed)
        lingering = await self._found(self._undeleted)
        for partition in {partition for partition, _ in self._undeleted}:
            handles = [handle for home, handle in self._undeleted if home == partition]
            lingering |= {(partition, handle) for handle in await self._adapter.fetch(partition, handles)}
        self._undeleted &= lingering
        return not (self._unindexed or self._undeleted)

    async def _found(self, places: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """Those that a search for their own text finds."""
        texts = defaultdict(set)
        for partition, handle in places if self._has_search else ():
            texts[partition].add(self._texts[partition, handle])
        found = set()
        for partition, queries in texts.items():
            for query in queries:
                hits = await self._adapter.search(SearchRequest(partitions=[partition], query=query, limit=_EVERY_HIT))
                found |= {(partition, hit.handle) for hit in hits}
        return found & places
