"""Stores a new version of a memory, and keeps the one before it in the holding store."""

from typing import NamedTuple

from memwarden.protocol import Memory
from memwarden_adapters.router import HOLDING

from ...clock import SECOND, format_time, parse_time
from ...contract.problems import over_limit
from ...ledger.memories import catalog, marks
from ...ledger.memories.catalog import Entry
from ..content.extensions import marks_in
from ..content.stored_form import encode
from ..content.zones import in_its_zone, require_same_routing, zone_of
from ..core.operation import Operation


class Version(NamedTuple):
    entry: Entry
    memory: Memory


def next_updated_at(op: Operation, entry: Entry, stated: str | None = None) -> str:
    """Never repeats the last value, so that `if_match_updated_at` notices every change.

    A memory that was read and sent back still states its old time, so a stated time counts only if it is later.
    """
    if stated and parse_time(stated) > entry.updated_at:
        return stated
    is_same_moment = op.now <= entry.updated_at < op.now + SECOND
    return format_time(entry.updated_at + 1 if is_same_moment else op.now)


def checked_body(op: Operation, memory: Memory) -> str:
    body, limit = encode(memory), op.services.settings.max_memory_bytes
    if len(body.encode()) > limit:
        raise over_limit("memory", "max_memory_bytes", limit, "bytes")
    return body


def store(op: Operation, new: Version, previous: Version | None) -> Entry:
    backend = HOLDING if new.entry.state in ("revoked", "deleted") else op.services.router.serving
    memory = in_its_zone(new.memory, previous.memory if previous else None, op.caller.context.data_zone)
    if previous and op.services.router.routing and previous.memory.content != memory.content:
        require_same_routing(op.services.router.routing, new.entry, zone_of(memory), op.caller.context.data_zone)
    entry = op.services.content.add(op.pending, new.entry, backend, memory, checked_body(op, memory))
    if previous:
        held = move_to_holding(op, previous)
        op.on_commit(lambda session, _: catalog.keep_version(session, held))
        if held.partition != entry.partition or entry.bound_to not in (None, held.bound_to):
            op.on_commit(lambda session, sequence: catalog.leave_tombstone(session, held, sequence, is_purge=False))
    if (marked := marks_in(memory.extensions)) != marks_in(previous.memory.extensions if previous else None):
        op.on_commit(lambda session, _: marks.put(session, entry.tenant, entry.memory_id, marked))
    op.draft.put(entry)
    return entry


def move_to_holding(op: Operation, version: Version) -> Entry:
    held = op.services.content.add(op.pending, version.entry, HOLDING, version.memory, encode(version.memory))
    op.pending.discard(version.entry)
    return held
