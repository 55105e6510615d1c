"""The undo operation: puts back what one recovery changed, where nothing has changed it since."""

from functools import partial

from memwarden import MGPError
from memwarden.protocol._history import NotRestored, UndoRecoveryPayload, UndoRecoveryResult

from ...ledger.audit import mentions
from ...ledger.memories import quarantine
from ...ledger.memories.catalog import Entry
from ...ledger.memories.quarantine import PURGED, RESTORED, Item
from ..core.operation import Operation
from ..core.refusals import can_end
from ..writing.conflicts import supersede
from ..writing.versions import Version
from .applying import save_again
from .paging import in_batches
from .recovering import existing_recovery, items_of, set_status
from .restoring import as_next_version, bring_back, earlier_version, rivals_of
from .steps import Batch, require_recover, work_through

# Versions give up their keys before quarantined memories return. What was reinstated gives way to both.
_ORDER = ("rolled_back", "quarantined", "reinstated")


async def undo(op: Operation, payload: UndoRecoveryPayload) -> UndoRecoveryResult:
    require_recover(op)
    recovery = await existing_recovery(op, payload.recovery_id)
    op.event.reason = ": ".join(filter(None, (recovery.recovery_id, payload.reason)))
    if recovery.status != "undone":
        await set_status(op, recovery, "undoing")
        items = [item for item in await items_of(op, recovery) if item.is_in_force]
        items.sort(key=lambda item: _ORDER.index(item.outcome))
        await work_through(op, items, partial(_undo_item, revoked=await _revoked_by_hand(op, items)))
        await set_status(op, recovery, "undone")
    changed = [item for item in await items_of(op, recovery) if item.outcome != "skipped"]
    left = [item for item in changed if item.undo != RESTORED]
    op.event.result_count = len(changed) - len(left)
    named = left[: op.services.settings.max_page_size]
    return UndoRecoveryResult(
        recovery_id=recovery.recovery_id,
        restored_count=len(changed) - len(left),
        skipped_count=len(left),
        skipped=[NotRestored(memory_id=item.memory_id, reason=item.undo or "changed_since") for item in named],
    )


async def _revoked_by_hand(op: Operation, items: list[Item]) -> set[str]:
    """Revoking what is already revoked changes no row, so only the audit log tells of it."""
    revoked = set()
    async for batch in in_batches(op, (item for item in items if item.outcome == "quarantined")):
        since = {item.memory_id: item.sequence for item in batch}
        find = partial(mentions.sequences, tenant=op.tenant, hasher=op.hasher, ids=since)
        async for places in in_batches(op, await op.read(find, heavy=True)):
            for entry in await op.read(partial(mentions.entries_at, tenant=op.tenant, places=places), heavy=True):
                is_revocation = entry.operation == "revoke" and entry.event.decision.decision != "deny"
                if is_revocation and entry.sequence > since.get(entry.event.target_memory_id, entry.sequence):
                    revoked.add(entry.event.target_memory_id)
    return revoked


async def _undo_item(batch: Batch, item: Item, revoked: set[str]) -> None:
    op, records = batch.op, batch.records_of(item.memory_id)
    if item not in records or item.memory_id in batch.changed:
        return
    entry, memory = await batch.entry_of(item), batch.memories.get(item.memory_id)
    if entry is None:
        result = PURGED
    elif entry.sequence != item.sequence:
        result = "deleted" if entry.state == "deleted" else "changed_since"
    elif item.outcome == "reinstated":
        result = "nothing_supersedes_it"
    elif item.memory_id in revoked:
        result = "revoked_since"
    elif any(other.is_hiding and other != item and other.sequence == item.sequence for other in records):
        result = "in_another_recovery"
    elif memory is None:
        result = "damaged_record"
    elif op.decide("restore", entry).decision == "deny":
        result = "policy_denied"
    else:
        result = await _restore(batch, item, Version(entry, memory))
    batch.changed[item.memory_id] = item._replace(undo=result)
    if result == RESTORED:
        op.record_side_effect(action="update", target=item.memory_id, links=[])


async def _restore(batch: Batch, item: Item, current: Version) -> str:
    op, entry, decision = batch.op, current.entry, batch.op.event.decision
    if item.outcome == "quarantined":
        back = entry._replace(state=item.earlier_state)
        if not await _make_way(batch, item, back):
            return "conflicts_with"
        bring_back(op, Version(back, current.memory))
        return RESTORED
    assert item.last_bad
    try:
        new = as_next_version(op, entry, await earlier_version(op, entry, item.last_bad))
        for judged in (entry, new.entry):
            op.require("update", judged)
        if not await _make_way(batch, item, new.entry):
            return "conflicts_with"
        await save_again(op, new, current)
    except MGPError as error:
        if error.details.get("retryable"):
            raise
        return str(error.details.get("reason", error.code))
    finally:
        op.event.decision, op.findings = decision, ()
    return RESTORED


async def _make_way(batch: Batch, item: Item, returning: Entry) -> bool:
    """Supersedes the rivals again, if every one is there only because this recovery reinstated it."""
    op = batch.op
    if not (rivals := {rival.memory_id: rival for rival in await rivals_of(op, returning)}):
        return True
    reinstated = [
        record
        for record in await op.rely_on(partial(quarantine.items_about, tenant=op.tenant, ids=list(rivals)))
        if (record.recovery_id, record.outcome, record.undo) == (item.recovery_id, "reinstated", None)
        and record.sequence == rivals[record.memory_id].sequence
        and can_end(op, "expire", rivals[record.memory_id])
    ]
    if len(reinstated) < len(rivals):
        return False
    for record in reinstated:
        supersede(op, returning, rivals[record.memory_id])
        batch.changed[record.memory_id] = record._replace(undo=RESTORED)
    return True
