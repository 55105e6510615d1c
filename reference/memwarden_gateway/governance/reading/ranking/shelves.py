"""Keeps the shelves of recently searched partitions, and brings each up to date with the catalog before it is used."""

import asyncio
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from memwarden_adapters.text.analysis import Analyser

from ....ledger.memories import shelved
from ....ledger.memories.catalog import Entry
from ....ledger.memories.shelved import Stamp
from ....ledger.store import Ledger
from ....settings import Settings
from ...content.store import ContentStore
from ...content.stored_form import wire_form
from ...content.texts import searchable_text
from ...core.pacing import LIGHT_TEXT
from .shelf import Batch, Shelf, joined, labels_in_use

_LIGHT_PARTITIONS = 64
_ROWS_A_STEP = 500
_BYTES_A_STEP = 4_000_000
# Reading for longer than a write would is left to a thread.
_LIGHT_STEP_BYTES = 8 * LIGHT_TEXT


class Shelves:
    def __init__(self, settings: Settings, ledger: Ledger, content: ContentStore) -> None:
        self.analyser = Analyser(settings.language)
        self._ledger = ledger
        self._content = content
        budget = settings.search_cache_mb * 2**20
        # One search needs several things at once, and an outsize one must not push out the others.
        self.cache: LRUCache[Hashable, Any] = LRUCache(budget, lambda kept: min(kept.nbytes, budget // 4))
        """Shelves by partition, and whatever else searches work out from them."""
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._loading: set[asyncio.Task[Shelf | None]] = set()

    async def current(self, tenant: str, partitions: Sequence[str], deadline_seconds: float) -> list[Shelf]:
        """A shelf for each partition that holds anything. After a TimeoutError, loading goes on."""
        read = partial(shelved.stamps, tenant=tenant, partitions=partitions)
        stamps = await self._ledger.read(read, heavy=len(partitions) > _LIGHT_PARTITIONS)
        shelves = []
        for partition, stamp in stamps.items():
            shelf = self.cache.get(partition)
            if shelf is None or shelf.stamp != stamp or shelf.unread:
                task = asyncio.create_task(self._refresh(tenant, partition))
                self._loading.add(task)
                task.add_done_callback(self._loaded)
                shelf = await asyncio.wait_for(asyncio.shield(task), deadline_seconds)
            if shelf:
                shelves.append(shelf)
        return shelves

    def reweigh(self, shelves: Sequence[Shelf]) -> None:
        """To be called after their attachments have grown."""
        for shelf in shelves:
            if self.cache.get(shelf.partition) is shelf:
                self.cache[shelf.partition] = shelf

    async def close(self) -> None:
        for task in self._loading:
            task.cancel()
        await asyncio.gather(*self._loading, return_exceptions=True)

    def _loaded(self, task: asyncio.Task[Shelf | None]) -> None:
        self._loading.discard(task)
        # Nobody may be waiting any more, and asyncio would log the error with its message.
        _ = task.cancelled() or task.exception()

    async def _refresh(self, tenant: str, partition: str) -> Shelf | None:
        async with self._locks.setdefault(partition, asyncio.Lock()):
            stamps = await self._ledger.read(lambda session: shelved.stamps(session, tenant, [partition]))
            if (stamp := stamps.get(partition)) is None:
                self.cache.pop(partition, None)
                return None
            shelf: Shelf | None = self.cache.get(partition)
            if shelf is None or not _can_catch_up(shelf.stamp, stamp):
                nothing = Batch.of([], [], self.analyser, self._ledger.hasher, {})
                shelf = Shelf(partition, stamp._replace(last_change=0), nothing, {}, [])
            if shelf.stamp != stamp or shelf.unread:
                shelf = self.cache[partition] = await self._successor(tenant, shelf, stamp)
            return shelf

    async def _successor(self, tenant: str, old: Shelf, stamp: Stamp) -> Shelf:
        partition, labels = old.partition, dict(old.labels)
        batches: list[Batch] = []
        unread: list[Entry] = []
        changed: set[str] = set()
        after = old.stamp.last_change
        while after < stamp.last_change:
            page = partial(shelved.changed, tenant=tenant, partition=partition, after=after, until=stamp.last_change)
            if not (rows := await self._ledger.read(partial(page, most=_ROWS_A_STEP))):
                break
            after = rows[-1].sequence
            changed.update(row.memory_id for row in rows)
            batches += await self._read(list(filter(self._content.is_ranked, rows)), labels, unread)

        remaining = None
        if stamp.last_departure != old.stamp.last_departure:
            ids_in = partial(shelved.ids_in, tenant=tenant, partition=partition)
            remaining = await self._ledger.read(ids_in, heavy=old.size > _ROWS_A_STEP)

        def is_unchanged(memory_id: str) -> bool:
            return memory_id not in changed and (remaining is None or memory_id in remaining)

        batches += await self._read([r for r in old.unread if is_unchanged(r.memory_id)], labels, unread)
        is_only_growing = remaining is None and changed.isdisjoint(old.memory_ids)
        kept = old.memories if is_only_growing else old.memories.only(list(map(is_unchanged, old.memory_ids)))
        memories = joined([kept, *batches])
        labels = labels if is_only_growing else labels_in_use(memories, labels)
        return Shelf(partition, stamp, memories, labels, unread, old.attached)

    async def _read(self, rows: list[Entry], labels: dict[Any, int], unread: list[Entry]) -> list[Batch]:
        batches = []
        for step in _steps(rows):
            bodies = await self._content.load_as(str, step, partly=True)
            unread += [row for row in step if row.memory_id not in bodies]
            analyse = partial(self._batch, [row for row in step if row.memory_id in bodies], bodies, labels)
            is_light = sum(row.size for row in step) <= _LIGHT_STEP_BYTES
            batches.append(analyse() if is_light else await asyncio.to_thread(analyse))
            await self._ledger.give_way()
        return batches

    def _batch(self, rows: list[Entry], bodies: dict[str, str], labels: dict[Any, int]) -> Batch:
        texts = [searchable_text(wire_form(bodies[row.memory_id])["content"]) for row in rows]
        return Batch.of(rows, texts, self.analyser, self._ledger.hasher, labels)


def _can_catch_up(old: Stamp, new: Stamp) -> bool:
    # Sequence numbers fall back only when the database has been restored under a running gateway.
    return old.relabelling == new.relabelling and max(old[:2]) <= max(new[:2])


def _steps(rows: list[Entry]) -> Iterator[list[Entry]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += row.size
        if end - start == _ROWS_A_STEP or size >= _BYTES_A_STEP or end == len(rows):
            yield rows[start:end]
            start, size = end, 0
