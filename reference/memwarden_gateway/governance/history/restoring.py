"""Rollback, which makes an earlier version current, and reinstatement, which makes an inactive memory active."""

from collections.abc import Iterable
from functools import partial

from memwarden import MemoryNotFoundError, PolicyDeniedError
from memwarden.protocol import Memory
from memwarden.protocol._history import ReinstatePayload, RestoredView, RollbackPayload
from memwarden_adapters.router import HOLDING

from ...ledger.memories import quarantine
from ...ledger.memories.catalog import Entry
from ..content.store import damaged
from ..content.stored_form import encode
from ..core import reach
from ..core.describing import Origin, describe
from ..core.operation import Operation
from ..core.refusals import conflict, require_active
from ..core.replay import first_answer, remember_answer, retry_key
from ..writing.conflicts import are_rivals, supersede
from ..writing.saving import require_allowed, save
from ..writing.screening import screen
from ..writing.versions import Version, next_updated_at
from .earlier import as_labelled, load_versions, quarantined_versions, stamps_before, view_of_version


async def rollback(op: Operation, payload: RollbackPayload) -> RestoredView:
    op.event.reason = payload.reason
    key = retry_key(op, payload, payload.memory_id, None)
    if repeated := await first_answer(op, "restore", key):
        return await _as_now(op, payload.memory_id, vars(repeated[0]))
    entry = await _restorable_entry(op, payload.memory_id)
    require_active(op, entry)
    if payload.expected_version not in (None, entry.version):
        message = f"The memory is at version {entry.version}, not {payload.expected_version}."
        raise conflict("version_mismatch", message, entry)
    memory = await op.load(entry)
    if payload.version != entry.version:
        is_quarantined = any(payload.version in each for each in await quarantined_versions(op, entry))
        if is_quarantined and not op.caller.is_privileged:
            raise PolicyDeniedError("A recovery has quarantined that version.", {"reason": "version_quarantined"})
        new = as_next_version(op, entry, await earlier_version(op, entry, payload.version))
        if has_lapsed(op, new.entry):
            raise conflict("ttl_lapsed", "That version's TTL has run out.", entry)
        entry, memory = await save(op, "update", new, Version(entry, memory)), new.memory
    remember_answer(op, key, entry.memory_id, "updated")
    return _shown(op, entry, memory)


async def reinstate(op: Operation, payload: ReinstatePayload) -> RestoredView:
    op.event.reason = payload.reason
    key = retry_key(op, payload, payload.memory_id, None)
    if repeated := await first_answer(op, "restore", key):
        return await _as_now(op, payload.memory_id, vars(repeated[0]))
    entry = await _restorable_entry(op, payload.memory_id)
    current = Version(entry, await op.load(entry))
    is_earlier = payload.version not in (None, entry.version)
    wanted = await earlier_version(op, entry, payload.version) if payload.version and is_earlier else current
    if payload.clear_ttl and wanted.memory.ttl_seconds is not None:
        fields = {name: value for name, value in wanted.memory.to_wire().items() if name != "ttl_seconds"}
        wanted = Version(wanted.entry, Memory.model_validate(fields))
    revived = entry._replace(state="active", superseded_by=None)
    new = Version(revived, current.memory) if wanted is current else as_next_version(op, revived, wanted)
    if has_lapsed(op, new.entry):
        raise conflict("ttl_lapsed", "The memory's TTL has run out. Set clear_ttl to bring it back without one.", entry)
    for rival in await rivals_of(op, new.entry):
        if not payload.supersede:
            message = f"The memory {rival.memory_id!r} gives this key another value. Set supersede to replace it."
            raise conflict("conflicts_with", message, rival)
        require_allowed(op, "expire", rival)
        supersede(op, new.entry, rival)
    if wanted is not current:
        entry = await save(op, "update", new, current)
    elif revived != entry:
        entry = bring_back(op, new)
    if not is_earlier:
        await _release(op, current.entry)
    remember_answer(op, key, entry.memory_id, "updated")
    return _shown(op, entry, new.memory)


async def earlier_version(op: Operation, entry: Entry, version: int) -> Version:
    """A version that the caller may not see is as absent as one that never was."""
    stamps = await stamps_before(op, entry, version + 1, 1)
    if stamps and stamps[0].version == version:
        if memory := (await load_versions(op, entry, stamps)).get(version):
            labelled = as_labelled(entry, stamps[0], memory)
            if view_of_version(op, entry, labelled).decision != "deny":
                return Version(labelled, memory)
        elif op.caller.is_privileged:
            raise damaged(op.services.router, entry._replace(backend=HOLDING))
    details = {"reason": "version_not_found", "memory_id": entry.memory_id}
    raise MemoryNotFoundError(f"The memory has no version {version}.", details)


def as_next_version(op: Operation, entry: Entry, old: Version) -> Version:
    memory = screen(op, old.memory.model_copy(update={"updated_at": next_updated_at(op, entry)}))
    return Version(describe(op, memory, entry, Origin(bound_to=old.entry.bound_to)), memory)


def has_lapsed(op: Operation, entry: Entry) -> bool:
    return entry._replace(state="active").state_at(op.now) != "active"


async def rivals_of(op: Operation, entry: Entry) -> list[Entry]:
    if entry.slot_hash is None or entry.state_at(op.now) != "active":
        return []
    return [other for other in await op.active_by("slot_hash", entry.slot_hash) if are_rivals(op, entry, other)]


def bring_back(op: Operation, version: Version) -> Entry:
    """Drafts an active or expired entry, and returns its content to the serving backend."""
    entry, memory = version
    if entry.backend == HOLDING:
        op.pending.discard(entry)
        entry = op.services.content.add(op.pending, entry, op.services.router.serving, memory, encode(memory))
    op.draft.put(entry)
    return entry


async def _restorable_entry(op: Operation, memory_id: str) -> Entry:
    entry = await op.existing_entry(memory_id, to_change=True)
    reach.require_findable(op.caller, entry)
    require_allowed(op, "restore", entry)
    return entry


async def _release(op: Operation, entry: Entry) -> None:
    """Whoever reinstates a quarantined memory as it stands has overruled the recovery."""
    items = await op.rely_on(partial(quarantine.items_about, tenant=op.tenant, ids=[entry.memory_id]))
    released: Iterable[quarantine.Item] = [
        item._replace(undo=quarantine.RESTORED) for item in items if item.is_hiding and item.last_bad == entry.version
    ]
    op.on_commit(lambda session, _: quarantine.put_items(session, released))


def _shown(op: Operation, entry: Entry, memory: Memory) -> RestoredView:
    return RestoredView(**vars(op.show(entry, memory, op.decide("view", entry))), version=entry.version)


async def _as_now(op: Operation, memory_id: str, view: dict[str, object]) -> RestoredView:
    entry = await op.existing_entry(memory_id, to_change=False)
    return RestoredView.model_validate({**view, "version": entry.version})
