"""The recover operation, and those that read what a recovery did."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from memwarden import MemoryNotFoundError
from memwarden.protocol import Json
from memwarden.protocol import _history as wire
from memwarden_adapters.sql.session import Session

from ...clock import format_time, parse_optional_time
from ...contract.problems import invalid
from ...ledger.audit import mentions
from ...ledger.memories import quarantine
from ...ledger.memories.provenance import Criteria
from ...ledger.memories.quarantine import Item, Recovery
from ..core.operation import Operation
from ..core.refusals import conflict
from ..core.tokens import make_token
from .applying import apply_item
from .exposure import shown_to
from .paging import in_batches, page_size, position
from .planning import plan
from .steps import Batch, commit_apart, require_recover, work_through

# Each pass after the first finds what was written, or derived, during the one before.
_MOST_PASSES = 3
_PREVIEW_CHARS = 200
_LAST_SEQUENCE = 2**62
_MAY_FOLLOW = {"applied": ("applying",), "undoing": ("applying", "applied"), "undone": ("undoing",)}


async def recover(op: Operation, payload: wire.RecoverPayload) -> wire.RecoveryReport:
    require_recover(op)
    criteria = _criteria(op, payload.selector)
    selector_hash = op.hasher.digest("selector", op.tenant, repr(criteria))
    selected_by = list(payload.selector.to_wire())
    if not payload.apply:
        op.event.action, op.event.reason = "read", payload.reason
        items = sorted(await plan(op, criteria, ""), key=lambda item: item.memory_id)
        summary = {"status": "dry_run", "selected_by": selected_by, "counts": Counter(i.outcome for i in items)}
        report = await _report(op, summary, items, selector_hash.hex(), payload.limit, payload.pagination_token)
        await _add_previews(op, report.memories)
        return report
    if payload.pagination_token is not None:
        raise invalid("payload.pagination_token", "continues a dry run; page an applied recovery with ext/recover/get")

    # A retry finds its own recovery, and a repeat after a failure finds the unfinished one.
    asked = op.hasher.digest("recovery", op.caller.identity.credential, op.request.request_id, selector_hash.hex())
    new = Recovery(op.tenant, f"rec_{asked[:10].hex()}", "applying", ",".join(selected_by), selector_hash, 0, op.now)
    recovery = (
        await op.read(partial(quarantine.get, tenant=op.tenant, recovery_id=new.recovery_id))
        or await op.read(partial(quarantine.unfinished, tenant=op.tenant, selector_hash=selector_hash))
        or new
    )
    op.event.reason = ": ".join(filter(None, (recovery.recovery_id, payload.reason)))
    if recovery is new:
        await commit_apart(op, partial(_start, recovery=new))
    if recovery.status == "applying" and await _apply(op, criteria, recovery):
        await set_status(op, recovery, "applied")
    return await _stored_report(op, recovery.recovery_id, payload.limit, None)


async def get_recovery(op: Operation, query: wire.RecoveryQuery) -> wire.RecoveryReport:
    require_recover(op)
    return await _stored_report(op, query.recovery_id, query.limit, query.pagination_token)


async def list_recoveries(op: Operation, query: wire.RecoveriesQuery) -> wire.RecoveriesPage:
    require_recover(op)
    limit, before = page_size(op, query.limit), position(op, "", query.pagination_token, _LAST_SEQUENCE)
    found = await op.read(partial(quarantine.newest, tenant=op.tenant, before=before, limit=limit + 1))
    page = [wire.Recovery(**await _summary(op, recovery)) for recovery in found[:limit]]
    op.event.result_count = len(page)
    next_token = make_token(op, "", str(found[limit - 1].sequence)) if len(found) > limit else None
    return wire.RecoveriesPage(recoveries=page, next_token=next_token)


async def existing_recovery(op: Operation, recovery_id: str) -> Recovery:
    if recovery := await op.read(partial(quarantine.get, tenant=op.tenant, recovery_id=recovery_id)):
        return recovery
    raise MemoryNotFoundError(f"No recovery has the id {recovery_id!r}.", {"reason": "recovery_not_found"})


async def items_of(op: Operation, recovery: Recovery) -> list[Item]:
    read = partial(quarantine.items_of, tenant=op.tenant, recovery_id=recovery.recovery_id)
    return sorted(await op.read(read, heavy=True), key=lambda item: item.memory_id)


async def set_status(op: Operation, recovery: Recovery, status: str) -> None:
    def move_on(session: Session) -> None:
        stored = quarantine.get(session, op.tenant, recovery.recovery_id)
        if stored and stored.status in _MAY_FOLLOW[status]:
            quarantine.put(session, stored._replace(status=status))

    await op.services.ledger.keep_books(move_on, scope=op.tenant)


def _criteria(op: Operation, selector: wire.RecoverySelector) -> Criteria:
    source, since, until = selector.source, parse_optional_time(selector.since), parse_optional_time(selector.until)
    if since is not None and until is not None and until <= since:
        raise invalid("payload.selector.until", "is not after since")
    source_hash = op.hasher.digest("source", op.tenant, source.kind, source.ref) if source else None
    return Criteria(selector.writer, source_hash, selector.run, since, until)


async def _start(op: Operation, recovery: Recovery) -> int:
    if not await op.rely_on(partial(quarantine.get, tenant=op.tenant, recovery_id=recovery.recovery_id)):
        op.on_commit(lambda session, sequence: quarantine.put(session, recovery._replace(sequence=sequence)))
    return 0


async def _apply(op: Operation, criteria: Criteria, recovery: Recovery) -> bool:
    """Whether the last pass found nothing more."""
    read = partial(quarantine.get, tenant=op.tenant, recovery_id=recovery.recovery_id)
    checked: Batch | None = None

    async def unless_undone(batch: Batch, item: Item) -> None:
        nonlocal checked
        if batch is not checked:
            checked, stored = batch, await batch.op.rely_on(read)
            if stored and stored.status not in ("applying", "applied"):
                raise conflict("recovery_undone", "The recovery was undone while it was being applied.")
        await apply_item(batch, item)

    tried: set[str] = set()
    for _ in range(_MOST_PASSES):
        items = [item for item in await plan(op, criteria, recovery.recovery_id) if item.memory_id not in tried]
        if not items:
            return True
        tried.update(item.memory_id for item in items)
        await work_through(op, items, unless_undone)
    return False


async def _summary(op: Operation, recovery: Recovery) -> Json:
    (started,) = await op.read(partial(mentions.entries_at, tenant=op.tenant, places=[recovery.sequence]))
    counts = partial(quarantine.counts, tenant=op.tenant, recovery_id=recovery.recovery_id)
    return {
        "status": recovery.status,
        "recovery_id": recovery.recovery_id,
        "started_at": format_time(recovery.started_at),
        "started_by": started.event.actor.id,
        "reason": (started.reason or "").partition(": ")[2] or None,
        "selected_by": recovery.selected_by.split(","),
        "counts": await op.read(counts, heavy=True),
    }


async def _stored_report(op: Operation, recovery_id: str, limit: int | None, token: str | None) -> wire.RecoveryReport:
    recovery = await existing_recovery(op, recovery_id)
    return await _report(op, await _summary(op, recovery), await items_of(op, recovery), recovery_id, limit, token)


async def _report(
    op: Operation, summary: Json, items: Sequence[Item], query: str, limit: int | None, token: str | None
) -> wire.RecoveryReport:
    start = position(op, query, token, 0)
    end = start + page_size(op, limit)
    shared = wire.RecoveryItem.model_fields.keys() & Item._fields
    page = [wire.RecoveryItem(**{name: getattr(item, name) for name in shared}) for item in items[start:end]]
    op.event.result_count = len(page)
    # An applied recovery goes on under ext/recover/get, and a token is good for one route only.
    has_token = end < len(items) and (summary["status"] == "dry_run" or op.request.endpoint is wire.GET_RECOVERY)
    return wire.RecoveryReport(
        **summary,
        memories=page,
        shown_to=None if token else await shown_to(op, items),
        next_token=make_token(op, query, str(end)) if has_token else None,
        is_truncated=end < len(items),
    )


async def _add_previews(op: Operation, page: Sequence[wire.RecoveryItem]) -> None:
    async for batch in in_batches(op, page, 25):
        entries = await op.entries([item.memory_id for item in batch])
        memories = await op.services.content.load(entries.values())
        for item in batch:
            if memory := memories.get(item.memory_id):
                entry = entries[item.memory_id]
                view = op.show(entry, memory, op.decide("view", entry), if_expired=True, if_withdrawn=True)
                item.preview = view.consumable_text[:_PREVIEW_CHARS]
        op.rely_on_standing(list(entries.values()))
