"""The overview operation. It reads no content."""

import asyncio
from collections import Counter
from functools import partial
from typing import Any

from memwarden import BackendError
from memwarden.protocol._oversight import BackendStatus, DayOfActivity, MemoryCount, Overview, OverviewQuery
from memwarden_adapters import Adapter
from memwarden_adapters.calling import call_backend

from ....clock import format_time
from ....ledger.reports import census
from ....ledger.reports.census import DAY
from ...core.operation import Operation

_DAYS = 14
_ANSWER_WITHIN_SECONDS = 3
_JUDGED_AT_ONCE = 100


async def overview(op: Operation, _: OverviewQuery) -> Overview:
    op.event.is_for_subject = False
    op.require("read_audit" if op.caller.identity.role == "auditor" else "search")
    backends = await asyncio.gather(*(_status(*member) for member in op.services.router.members().items()))
    pending, oldest = await op.read(partial(census.pending_reviews, tenant=op.tenant), heavy=True)
    return Overview(
        memories=await _memories(op),
        activity=None if op.decide("read_audit").decision == "deny" else await _activity(op),
        backends=backends,
        pending_reviews=pending,
        oldest_review_at=None if oldest is None else format_time(oldest),
    )


async def _memories(op: Operation) -> list[MemoryCount]:
    labels = op.labels_read
    groups = await op.read(partial(census.memories, tenant=op.tenant, labels=labels, now=op.now), heavy=True)
    counts: Counter[tuple[Any, Any]] = Counter()
    for place, group in enumerate(groups, 1):
        if op.decide("view", group).decision != "deny":
            counts[group.state, group.sensitivity] += group.size
        if place % _JUDGED_AT_ONCE == 0:
            await op.services.ledger.give_way()
    return [MemoryCount(state=state, sensitivity=label, count=size) for (state, label), size in sorted(counts.items())]


async def _activity(op: Operation) -> list[DayOfActivity]:
    days = range(op.now // DAY - _DAYS + 1, op.now // DAY + 1)
    events, denials = await op.read(partial(census.activity, tenant=op.tenant, first_day=days[0]), heavy=True)
    return [DayOfActivity(date=format_time(day * DAY)[:10], events=events[day], denials=denials[day]) for day in days]


async def _status(name: str, member: Adapter) -> BackendStatus:
    try:
        await call_backend(name, member.check(), _ANSWER_WITHIN_SECONDS)
    except BackendError:
        return BackendStatus(backend=name, is_answering=False)
    return BackendStatus(backend=name, is_answering=True)
