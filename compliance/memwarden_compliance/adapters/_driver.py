"""Calls an adapter from plain tests, on one event loop, in partitions that nothing else uses."""

import asyncio
import json
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from typing import Any, TypeVar

import pytest

from memwarden_adapters import Adapter, Hit, Record, SearchRequest, Stored

from ._lag import Lag

T = TypeVar("T")

# As long as the gateway waits for a call.
_CALL_SECONDS = 30


class Driver:
    def __init__(self, adapter: Adapter, runner: asyncio.Runner, settle_seconds: float = 0) -> None:
        self.adapter = adapter
        self.has_search = adapter.describe().has_search
        self.is_by_meaning = adapter.describe().retrieval_mode in ("semantic", "hybrid")
        self.home, self.other = secrets.token_hex(16), secrets.token_hex(16)
        self._runner = runner
        self._added: dict[str, list[str]] = defaultdict(list)
        self._lag = Lag(adapter, settle_seconds)

    def run(self, call: Awaitable[T]) -> T:
        return self._runner.run(asyncio.wait_for(call, _CALL_SECONDS))

    def settle(self) -> None:
        self._runner.run(self._lag.catch_up())

    def together(self, calls: Sequence[Awaitable[T]]) -> list[T]:
        async def gather() -> list[T]:
            return await asyncio.gather(*calls)

        return self.run(gather())

    def record(self, text: str = "tea", **fields: Any) -> Record:
        key = secrets.token_hex(16)
        usual = {"partition": self.home, "key": key, "memory_id": f"memory-{key}", "body": json.dumps({"of": key})}
        return Record(text=text, **{**usual, **fields})

    async def adding(self, records: Sequence[Record]) -> list[str]:
        handles = list(await self.adapter.add(records))
        assert len(handles) == len(records), "add must return one handle for each record"
        for record, handle in zip(records, handles, strict=True):
            self._added[record.partition].append(handle)
            self._lag.added(record, handle)
        return handles

    async def removing(self, handles: Sequence[str], partition: str) -> None:
        await self.adapter.remove(partition, handles)
        self._lag.removed(partition, handles)

    def is_refused(self, record: Record) -> bool:
        refusal = self.adapter.refusal(record)
        assert refusal is None or any(map(str.isdigit, refusal)), "a refusal must name the limit"
        return refusal is not None

    def add(self, *records: Record) -> list[str]:
        return self.run(self.adding(records))

    def fetch(self, handles: Sequence[str], partition: str | None = None) -> dict[str, str]:
        return dict(self.run(self.adapter.fetch(partition or self.home, handles)))

    def remove(self, handles: Sequence[str], partition: str | None = None) -> None:
        # A record that was never indexed would prove nothing by its absence.
        self.settle()
        self.run(self.removing(handles, partition or self.home))
        self.settle()

    def request(self, query: str, **fields: Any) -> SearchRequest:
        return SearchRequest(query=query, **{"partitions": [self.home], "limit": 50, **fields})

    def search(self, query: str = "tea", **fields: Any) -> list[Hit]:
        self.settle()
        return list(self.run(self.adapter.search(self.request(query, **fields))))

    def found(self, query: str = "tea", **fields: Any) -> list[str]:
        return [hit.handle for hit in self.search(query, **fields)]

    def check_search(self, expected: Sequence[str], query: str = "tea", **fields: Any) -> None:
        """An adapter with a search of its own must find exactly these handles, in any order."""
        if self.has_search:
            assert sorted(self.found(query, **fields)) == sorted(expected)

    def may_stop_short(self, query: str = "tea", **fields: Any) -> bool:
        """A service that searches by meaning may cap results or queries, if the adapter says so."""
        if not self.is_by_meaning:
            return False
        request = self.request(query, **fields)
        self.run(self.adapter.search(request))
        return bool(request.failures)

    def require_search(self) -> None:
        if not self.has_search:
            pytest.skip("the adapter has no search of its own")

    def scan(self, limit: int = 50) -> list[Stored]:
        listed: list[Stored] = []
        cursors: list[str | None] = [None]
        while True:
            page = self.run(self.adapter.scan(self.home, cursors[-1], limit))
            assert len(page.records) <= limit, "a page must not be longer than the limit"
            listed += page.records
            if page.cursor is None:
                return listed
            assert page.cursor not in cursors, "a scan must move on"
            assert len(cursors) <= len(self._added[self.home]), "a scan must end"
            cursors.append(page.cursor)

    def close(self) -> None:
        try:
            for partition, handles in self._added.items():
                self.run(self.adapter.remove(partition, handles))
        finally:
            self.run(self.adapter.close())
