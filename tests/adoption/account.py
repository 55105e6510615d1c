"""A backend that others have written to, and the calls that adopt from it and check it."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

from memwarden_adapters import Description, Hit
from memwarden_adapters.adoption import Adoptable, Foreign, ForeignPage, foreign_body
from memwarden_adapters.memory import MemoryAdapter

CREATED = datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)


class Account(MemoryAdapter, Adoptable):
    def __init__(self):
        super().__init__()
        self.theirs, self.ours, self.removed, self.requests = {}, {}, [], []
        self.failing = set()
        self.before = {}
        """By a call's name, something to do once, in a thread, just before it."""

    def holds(self, name, text, owner="ana", kind="user", **fields):
        foreign = Foreign(
            handle=f"h-{name}",
            memory_id=name,
            owner_kind=kind,
            owner=owner,
            place=f"{kind}/{owner}",
            text=text,
            created_at=CREATED,
        )
        self.theirs[foreign.handle] = replace(foreign, **fields)

    def describe(self):
        return Description(backend_kind="account")

    async def _enter(self, call):
        if action := self.before.pop(call, None):
            await asyncio.to_thread(action)
        if call in self.failing:
            raise ConnectionError("the text of a memory")

    async def foreign(self, cursor, limit):
        await self._enter("foreign")
        handles = sorted(handle for handle in self.theirs if handle > (cursor or ""))[:limit]
        last = handles[-1] if len(handles) == limit else None
        return ForeignPage(records=[self.theirs[handle] for handle in handles], cursor=last, total=len(self.theirs))

    async def add(self, records):
        self.ours |= {record.key: record for record in records}
        handles = await super().add(records)
        await self._enter("added")
        return handles

    async def fetch(self, partition, handles):
        await self._enter("fetch")
        theirs = {handle: foreign_body(self.theirs[handle].text) for handle in handles if handle in self.theirs}
        return {**await super().fetch(partition, handles), **theirs}

    async def scan(self, partition, cursor, limit):
        page = await super().scan(partition, cursor, limit)
        await self._enter("scanned")
        return page

    async def remove(self, partition, handles):
        await self._enter("remove")
        self.removed += handles
        for handle in handles:
            self.theirs.pop(handle, None)
            self.ours.pop(handle, None)
        await super().remove(partition, handles)

    async def search(self, request):
        self.requests.append(request)
        near = [(each.handle, each) for each in self.theirs.values() if each.place in request.adopted_places]
        near += [(each.key, each) for each in self.ours.values() if each.partition in request.partitions]
        hits = [Hit(handle=at, memory_id=each.memory_id, score=1.0) for at, each in near if request.query in each.text]
        return hits[: request.limit]


def adopt(admin, **query):
    """Each record's outcome, or its reason for being skipped."""
    items = [item for page in admin.pages("ext/adopt", **query) for item in page["items"]]
    return {item["memory_id"]: item.get("reason", item["outcome"]) for item in items}


def findings(admin, **query):
    found = [finding for page in admin.pages("ext/doctor", **query) for finding in page["findings"]]
    return sorted((each["problem"], each["backend"], each.get("memory_id", each.get("handle"))) for each in found)
