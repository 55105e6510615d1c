"""The background consolidation of every tenant. Several processes may run it at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from itertools import groupby

import structlog

from memwarden.protocol import PolicyContext, Subject
from memwarden.protocol._tending import CONSOLIDATE
from memwarden_adapters.sql.session import Session

from ...ids import new_key
from ...ledger.memories import catalog, marks
from ...ledger.memories.catalog import Entry
from ..core.identity import Caller, Identity
from ..core.request import Request
from ..core.services import Services
from ..tending.bulk import OneByOne
from ..tending.consolidating import BATCH, Consolidation

_NAME = "memwarden-consolidation"
_IDENTITY = Identity("consolidation", "admin")
_ENDPOINT = replace(CONSOLIDATE, name="consolidation")

log = structlog.get_logger()


class ConsolidationRounds:
    def __init__(self, services: Services, stopping: asyncio.Event) -> None:
        self._services = services
        self._stopping = stopping
        self._left_alone: Counter[str] = Counter()

    async def run(self) -> None:
        request_for = partial(_request_for, f"consolidation_{new_key()}")
        runs: dict[str, Consolidation] = {}
        async for tenant, ids in self._short_term():
            found = await self._services.ledger.read(partial(_still_short_term, tenant=tenant, ids=ids), heavy=True)
            now = self._services.clock()
            if entries := [each for each in found if each.state_at(now) == "active" and each.is_valid_at(now)]:
                one_by_one = OneByOne(self._services, request_for, is_for_subject=False)
                await runs.setdefault(tenant, Consolidation(self._services, one_by_one)).settle(entries)
        done = Counter(outcome for run in runs.values() for outcome, ids in run.done.items() for _ in ids)
        left_alone = Counter(each.reason for run in runs.values() for each in run.one_by_one.left_alone)
        if done or left_alone != self._left_alone:
            log.info("consolidation", **dict(done.items()), left_alone=dict(left_alone))
        self._left_alone = left_alone

    async def _short_term(self) -> AsyncIterator[tuple[str, list[str]]]:
        after = ("", "")
        while not self._stopping.is_set():
            rows = await self._services.ledger.read(partial(marks.short_term, after=after, limit=BATCH), heavy=True)
            for tenant, own in groupby(rows, key=lambda row: row[0]):
                yield tenant, [memory_id for _, memory_id in own]
            if len(rows) < BATCH:
                return
            after = rows[-1]


def _still_short_term(session: Session, tenant: str, ids: list[str]) -> list[Entry]:
    """The rows are read first, so a pin that this misses has made its row stale."""
    entries, marked = catalog.get_many(session, tenant, ids), marks.get_many(session, tenant, ids)
    found = (entry for name, entry in entries.items() if marked.get(name) == marks.Marks(is_short_term=True))
    return sorted(found, key=lambda entry: (entry.created_at, entry.memory_id))


def _request_for(run_id: str, entry: Entry) -> Request:
    context = PolicyContext(
        actor_agent=_NAME,
        acting_for_subject=Subject(kind="custom", id=_NAME),
        requested_action="update",
        tenant_id=entry.tenant,
        correlation_id=run_id,
    )
    caller = Caller(_IDENTITY, context, None)
    # An admin's privilege would end memories whose retention policy leaves that to a person.
    caller.is_privileged, caller.subjects = False, [(entry.subject_kind, entry.subject_id)]
    return Request(caller, _ENDPOINT, f"req_{new_key()}", entry.memory_id)
