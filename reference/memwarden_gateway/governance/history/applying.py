"""Carries out one item of a recovery's plan, on the memory as it is by then."""

from memwarden import MGPError

from ...ledger.memories.quarantine import Item
from ..core.operation import Operation
from ..core.refusals import can_end, conflict
from ..ending.lifecycle import advance
from ..writing.saving import save
from ..writing.versions import Version, move_to_holding
from .planning import skipped
from .restoring import as_next_version, bring_back, earlier_version, has_lapsed, rivals_of
from .steps import Batch


async def apply_item(batch: Batch, item: Item) -> None:
    op, records = batch.op, batch.records_of(item.memory_id)
    if any(record.recovery_id == item.recovery_id and record.outcome != "skipped" for record in records):
        return
    if (entry := await batch.entry_of(item)) is None:
        return
    if item.outcome == "skipped":
        batch.changed[item.memory_id] = item
        return
    if item.outcome == "quarantined" and entry.state in ("revoked", "deleted"):
        # Where another recovery hides it, both do from now on, and the last to be undone brings it back.
        other = next((each for each in records if each.is_hiding and each.sequence == entry.sequence), None)
        shared = other and item._replace(earlier_state=other.earlier_state, sequence=other.sequence)
        batch.changed[item.memory_id] = shared or skipped(item, f"already_{entry.state}")
        return
    if (memory := batch.memories.get(item.memory_id)) is None:
        result = skipped(item, "damaged_record")
    elif item.outcome == "reinstated":
        result = await _reinstate(op, item, Version(entry, memory))
    elif item.outcome == "rolled_back":
        result = await _roll_back(op, item, Version(entry, memory))
    else:
        result = await _quarantine(op, item, Version(entry, memory))
    batch.changed[item.memory_id] = result
    if result.outcome != "skipped":
        action = "revoke" if result.outcome == "quarantined" else "update"
        op.record_side_effect(action=action, target=item.memory_id, links=[])


async def save_again(op: Operation, new: Version, current: Version) -> None:
    op.require("restore", current.entry)
    await save(op, "update", new, current)
    # Its links were made when it was first stored.
    op.deferred.clear()


async def _quarantine(op: Operation, item: Item, current: Version) -> Item:
    entry = current.entry
    if entry.state in ("revoked", "deleted"):
        return skipped(item, f"already_{entry.state}")
    if not can_end(op, "revoke", entry):
        return skipped(item, "policy_denied")
    await advance(op, move_to_holding(op, current), "revoked")
    return item._replace(outcome="quarantined", earlier_state=entry.state, last_bad=entry.version)


async def _roll_back(op: Operation, item: Item, current: Version) -> Item:
    """Where the good version cannot return, the bad one must still go."""
    entry, decision = current.entry, op.event.decision
    assert item.good_version
    try:
        if entry.sequence != item.sequence:
            raise conflict("edited_since", "The memory has changed.")
        new = as_next_version(op, entry, await earlier_version(op, entry, item.good_version))
        if has_lapsed(op, new.entry):
            raise conflict("ttl_lapsed", "The good version's TTL has run out.")
        if await rivals_of(op, new.entry):
            raise conflict("conflicts_with", "Another memory has the good version's key.")
        await save_again(op, new, current)
    except MGPError as error:
        if error.details.get("retryable"):
            raise
        return await _quarantine(op, item._replace(reason=error.details.get("reason", error.code)), current)
    finally:
        op.event.decision, op.findings = decision, ()
    return item


async def _reinstate(op: Operation, item: Item, current: Version) -> Item:
    revived = current.entry._replace(state="active", superseded_by=None)
    if current.entry.sequence != item.sequence:
        return skipped(item, "changed_since")
    if op.decide("restore", current.entry).decision == "deny":
        return skipped(item, "policy_denied")
    if await rivals_of(op, revived):
        return skipped(item, "conflicts_with")
    bring_back(op, Version(revived, current.memory))
    return item
