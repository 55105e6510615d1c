"""Which agents were shown the bad content, according to the audit log."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from memwarden.protocol import AuditEntry, Subject
from memwarden.protocol._history import Exposure

from ...clock import format_time, parse_time
from ...ledger.audit import mentions
from ...ledger.memories.quarantine import PURGED, Item
from ..core.operation import Operation
from .paging import in_batches
from .tracing import stamps_of


class _Span(NamedTuple):
    first_sequence: int
    writer: str
    since: int
    until: float


@dataclass
class _Tally:
    subject: Subject
    count: int = 0
    last_at: int = 0
    memories: set[str] = field(default_factory=set)


async def shown_to(op: Operation, items: Sequence[Item]) -> list[Exposure]:
    spans: dict[str, _Span] = {}
    places: set[int] = set()
    async for batch in in_batches(op, (item for item in items if item.first_bad and item.undo != PURGED)):
        stamps = await stamps_of(op, [item.memory_id for item in batch])
        for item in batch:
            by_version = {stamp.version: stamp for stamp in stamps.get(item.memory_id, ())}
            if first := by_version.get(item.first_bad or 0):
                after = by_version.get((item.last_bad or 0) + 1)
                until = after.stored_at if after else math.inf
                spans[item.memory_id] = _Span(item.first_sequence, first.writer, first.stored_at, until)
        places |= await op.read(partial(mentions.sequences, tenant=op.tenant, hasher=op.hasher, ids=stamps), heavy=True)

    tallies: dict[tuple[str, str, str], _Tally] = {}
    async for some in in_batches(op, sorted(places), 100):
        for entry in await op.read(partial(mentions.entries_at, tenant=op.tenant, places=some)):
            if shown := _bad_ones_shown(entry, spans):
                agent, subject = entry.event.actor.id, entry.event.policy_context.acting_for_subject
                tally = tallies.setdefault((agent, subject.kind, subject.id), _Tally(subject))
                tally.count += 1
                tally.last_at = max(tally.last_at, parse_time(entry.event.timestamp))
                tally.memories |= shown
    return [
        Exposure(
            agent=agent,
            subject=tally.subject,
            count=tally.count,
            memory_count=len(tally.memories),
            last_shown_at=format_time(tally.last_at),
        )
        for (agent, _, _), tally in sorted(tallies.items(), key=lambda pair: (-pair[1].last_at, pair[0]))
    ]


def _bad_ones_shown(entry: AuditEntry, spans: dict[str, _Span]) -> set[str]:
    if entry.operation.startswith("ext/recover") or not entry.disclosed:
        return set()
    at, is_echo = parse_time(entry.event.timestamp), entry.event.action in ("write", "update")
    # History shows earlier versions too, and the event does not say which.
    is_history = entry.operation == "ext/history"
    return {
        memory_id
        for memory_id, mode in entry.disclosed.items()
        if mode != "metadata_only"
        and (span := spans.get(memory_id))
        and entry.sequence >= span.first_sequence
        and span.since <= at <= (math.inf if is_history else span.until)
        and not (is_echo and (entry.event.actor.id == span.writer or entry.operation == "ext/reinstate"))
    }
