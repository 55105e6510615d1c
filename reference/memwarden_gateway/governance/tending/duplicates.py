"""Finds the memory that makes a short-term one needless."""

from collections.abc import Container

from memwarden.protocol import Memory

from ...ledger.catalog import Entry
from ..extensions import TIER
from ..operation import Operation
from ..replay import canonical_json
from ..versions import Version


async def keeper_of(op: Operation, duplicate: Version, waiting: Container[str]) -> Entry | None:
    """One of the same subject, scope, type and content, that is long-term or among those `waiting`."""
    for twin in await op.active_by("statement_hash", duplicate.entry.statement_hash):
        if _can_stand_for(twin, duplicate.entry, op.now) and op.decide("view", twin).decision != "deny":
            memory = (await op.load_intact([twin])).get(twin.memory_id)
            if memory and _trimmed(memory) == _trimmed(duplicate.memory):
                is_long_term = (memory.extensions or {}).get(TIER) != "short_term"
                if is_long_term or twin.memory_id in waiting:
                    return twin
    return None


def _can_stand_for(twin: Entry, entry: Entry, now: int) -> bool:
    """It is not changed, so it must already be shown to the same callers, and for as long."""
    return (
        twin.memory_id != entry.memory_id
        and twin.state_at(now) == "active"
        and twin.is_valid_at(now)
        and (twin.sensitivity, twin.retention_policy) == (entry.sensitivity, entry.retention_policy)
        and twin.bound_to == entry.bound_to
        and (twin.ends_at is None or (entry.ends_at is not None and entry.ends_at <= twin.ends_at))
    )


def _trimmed(memory: Memory) -> str:
    content = memory.content.items()
    return canonical_json({key: value.strip() if isinstance(value, str) else value for key, value in content})
