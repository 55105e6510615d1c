"""The purge operation: every version of a memory, and of the memories derived from it."""

from collections.abc import Collection
from functools import partial

from memwarden.protocol import Link, PurgePayload, PurgeResult
from memwarden_adapters.sql.session import Session

from ...clock import format_time
from ...ledger.audit.naming import ALIAS, alias_of
from ...ledger.erasure import subject_rows
from ...ledger.memories import catalog, lineage, quarantine
from ...ledger.memories.catalog import Entry
from ...ledger.work import owed, retries
from ..content.debts import owe_scrub
from ..core import reach
from ..core.operation import Operation
from ..core.refusals import can_end, purge_incomplete
from ..core.replay import refuse_late_retry
from ..waiting.held import HeldRequests
from ..waiting.import_queue import ImportQueue
from .holds import require_no_hold
from .lifecycle import note_reason, require_endable


async def purge(op: Operation, payload: PurgePayload) -> PurgeResult:
    root = payload.memory_id
    note_reason(op, payload, "purged", payload.purged_at)
    if entry := await op.entry(root):
        require_endable(op, "purge", entry)
        await refuse_late_retry(op, payload, root)
        await destroy_with_derivatives(op, entry)
    elif await HeldRequests(op.services).withdraw_own(op, root) | await ImportQueue(op.services).withdraw_own(op, root):
        op.on_commit(lambda session, _: owe_scrub(session))
        op.after_commit.append(partial(confirm, op, root))
    elif await op.was_purged(root):
        op.allow("already_purged")
        op.after_commit.append(partial(confirm, op, root))
        # A tombstone does not say whose it was, and an admin reaches them all.
        op.event.is_for_subject = not op.caller.is_privileged
    else:
        raise await op.missing(root)
    purged_at = payload.purged_at or format_time(op.now)
    return PurgeResult(memory_id=root, state="purged", purged_at=purged_at, reason=payload.reason)


async def destroy_with_derivatives(op: Operation, entry: Entry, *, spares_citers: bool = False) -> None:
    doomed = await _with_derivatives(op, entry, spares_citers)
    await require_no_hold(op, doomed)
    for each in doomed:
        await _destroy(op, each, entry.memory_id)
    op.on_commit(lambda session, _: quarantine.forget(session, op.tenant, (each.memory_id for each in doomed)))
    op.on_commit(lambda session, _: owe_scrub(session))
    op.after_commit.append(partial(confirm, op, entry.memory_id))


async def behind_aliases(op: Operation, purged_ids: Collection[str]) -> dict[str, str]:
    """The ids here that another store's tombstones stand for, where an erasure there left only an alias."""
    aliases = {each for each in purged_ids if each.startswith(ALIAS)}

    def match(session: Session) -> dict[str, str]:
        known = ((alias_of(each), each) for each in subject_rows.ids_of_tenant(session, op.tenant))
        return {alias: memory_id for alias, memory_id in known if alias in aliases}

    return await op.read(match, heavy=True) if aliases else {}


async def _with_derivatives(op: Operation, root: Entry, spares_citers: bool) -> list[Entry]:
    doomed, seen = [root], {root.memory_id}
    for source in doomed:
        links = await op.rely_on(partial(lineage.derived_from, tenant=op.tenant, memory_id=source.memory_id))
        for memory_id, was_seen in links:
            derived = None if memory_id in seen else await op.entry(memory_id)
            # Anyone can write and purge an id that a memory merely cites. That must not give them power over it.
            if derived and (was_seen or (not spares_citers and can_end(op, "purge", derived))):
                seen.add(memory_id)
                doomed.append(derived)
                link = Link(source_memory_id=memory_id, relation="derived_from", target_memory_id=source.memory_id)
                _name_derivative(op, derived, link)
    return doomed


def _name_derivative(op: Operation, derived: Entry, link: Link) -> None:
    """Another subject's derivative goes too, but its id is shown only to those who read the whole tenant's log."""
    is_for_subject = op.event.is_for_subject and reach.is_in_scope_as_agent(op.caller, derived)
    op.record_side_effect(action="purge", target=derived.memory_id, links=[link], is_for_subject=is_for_subject)
    if is_for_subject or not op.event.is_for_subject:
        op.event.links.append(link)


async def _destroy(op: Operation, entry: Entry, root: str) -> None:
    tenant, memory_id, queue = op.tenant, entry.memory_id, ImportQueue(op.services)
    held = HeldRequests(op.services)
    op.draft.purged.add(memory_id)
    op.pending.discard(entry)
    for copy in await op.read(lambda session: catalog.earlier_copies(session, tenant, memory_id)):
        op.pending.discard(entry, copy)

    def forget(session: Session, sequence: int) -> None:
        catalog.bury(session, entry, sequence)
        lineage.drop(session, tenant, memory_id)
        retries.blank(session, tenant, memory_id)
        owed.claim_for_purge(session, tenant, memory_id, root)
        held.drop_for_memory(session, entry)
        queue.drop_copies(session, entry, op.request.accepted_at)

    op.on_commit(forget)


async def confirm(op: Operation, root: str) -> None:
    op.services.work_owed.set()
    op.pending.removals = [debt for debt in op.pending.removals if debt.memory_id not in op.draft.purged]
    removals = await op.read(lambda session: owed.of_purge(session, op.tenant, root))
    if unpaid := await op.services.content.debts.pay(removals):
        raise purge_incomplete(op.services.router.origin(unpaid[0].backend, unpaid[0].handle))
