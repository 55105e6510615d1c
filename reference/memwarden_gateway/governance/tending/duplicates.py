"""Finds the memory that makes a short-term one needless."""

from collections.abc import Container
from functools import partial

from memwarden.protocol import Memory

from ...ledger.memories import marks
from ...ledger.memories.catalog import Entry
from ..core.operation import Operation
from ..core.replay import canonical_json
from ..writing.versions import Version


async def keeper_of(op: Operation, duplicate: Version, waiting: Container[str]) -> Entry | None:
    """One of the same subject, scope, type and content, that is long-term or among those `waiting`."""
    alike = await op.active_by("statement_hash", duplicate.entry.statement_hash)
    twins = {twin.memory_id: twin for twin in alike if _can_stand_for(twin, duplicate.entry, op.now)}
    marked = await op.read(partial(marks.get_many, tenant=op.tenant, ids=twins)) if twins else {}
    for name, twin in twins.items():
        is_staying = name in waiting or not marked.get(name, marks.UNMARKED).is_short_term
        if is_staying and op.decide("view", twin).decision != "deny":
            memory = (await op.load_intact([twin])).get(name)
            if memory and _trimmed(memory) == _trimmed(duplicate.memory):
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
