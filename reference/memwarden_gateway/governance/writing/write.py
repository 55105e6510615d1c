"""The write operation: find the memory that this one repeats, if any, and apply the merge hint."""

from memwarden.protocol import Json, Memory, MergeHint, WritePayload

from ...clock import SECOND, parse_time
from ...contract.validation import conform
from ...ledger.memories.catalog import Entry, HashColumn
from ..content.zones import without_zone
from ..core import reach
from ..core.describing import describe
from ..core.operation import Operation
from ..core.pacing import next_stage
from ..core.refusals import conflict, require_active
from ..core.replay import canonical_json, first_answer, remember_answer, retry_key
from ..core.views import Rendered
from . import queued
from .incoming import merge_hint_of, proposed_memory
from .merging import KEEP_CONTENT, RESOLUTIONS, combine
from .procedures.checking import check_written
from .saving import require_allowed, save
from .versions import Version, checked_body, next_updated_at

NO_HINT = MergeHint(strategy="create")


async def write(op: Operation, payload: WritePayload) -> Rendered:
    hint = merge_hint_of(payload) or NO_HINT
    given_id = payload.memory.memory_id if payload.memory else None
    key = retry_key(op, payload, given_id, hint.idempotency_key)
    if waited := queued.marked(payload):
        await queued.require_caller_not_erased(op, waited)
        payload = queued.without_mark(payload, waited)
    if repeated := await first_answer(op, "write", key):
        view, resolution = repeated
        return _result(view.to_wire(), resolution)

    await next_stage()
    memory = proposed_memory(op, payload, hint)
    incoming = Version(describe(op, memory), memory)
    require_allowed(op, "write", incoming.entry)
    if waited:
        await queued.require_still_due(op, memory)
    existing = await find_existing(op, incoming.entry, hint, given_id)
    check_preconditions(existing, hint)
    op.event.target = (existing or incoming.entry).memory_id
    await check_written(op, memory, existing, is_merged=hint.strategy == "merge")
    if existing:
        require_active(op, existing)
        entry, memory = await merge_into(op, existing, incoming, hint)
        resolution = RESOLUTIONS.get(hint.strategy, "pending_review")
    else:
        entry = await save(op, "write", incoming, None)
        is_cut_short = entry.valid_to != incoming.entry.valid_to
        memory = await op.load(entry) if is_cut_short else memory
        resolution = "superseded" if entry.superseded_by or is_cut_short else "created"
    remember_answer(op, key, entry.memory_id, resolution)
    return _result(op.show_on_wire(entry, memory.to_wire(), op.decide("view", entry)), resolution)


def _result(view: Json, resolution: str) -> Rendered:
    return Rendered(**view | {"resolution": resolution})


async def find_same_id(op: Operation, memory_id: str, hint: MergeHint) -> Entry | None:
    entry = await op.entry(memory_id, is_unlikely=hint.strategy == "create")
    if entry and not reach.is_in_scope(op.caller, entry):
        raise reach.other_subject()
    if entry and not reach.can_find(op.caller, entry):
        raise conflict("id_taken", "A memory of another session or task has this id.")
    return entry


async def find_existing(op: Operation, incoming: Entry, hint: MergeHint, given_id: str | None) -> Entry | None:
    if given_id and (same_id := await find_same_id(op, given_id, hint)):
        return same_id
    if hint.if_match_memory_id:
        named = await op.entry(hint.if_match_memory_id)
        return named if named and reach.can_find(op.caller, named) else None
    keys: list[tuple[HashColumn, bytes | None]] = [("dedupe_hash", incoming.dedupe_hash)]
    if hint.strategy != "create":
        keys.append(("statement_hash", incoming.statement_hash))
    for column, value in keys:
        if value is not None:
            for entry in await op.active_by(column, value):
                if _is_repeated_by(op, entry, incoming, hint) and (
                    column == "dedupe_hash" or _is_same_fact(op, entry, incoming, hint)
                ):
                    return entry
    return None


def _is_repeated_by(op: Operation, entry: Entry, incoming: Entry, hint: MergeHint) -> bool:
    window = hint.coalesce_window_seconds
    return (
        reach.can_find(op.caller, entry)
        and entry.state_at(op.now) == "active"
        and (entry.valid_to is None or op.now < entry.valid_to or entry.valid_to == incoming.valid_to)
        and (window is None or abs(incoming.updated_at - entry.updated_at) <= window * SECOND)
    )


def _is_same_fact(op: Operation, entry: Entry, incoming: Entry, hint: MergeHint) -> bool:
    """Equal words are two facts if they answer different keys, give different values, or hold in different places."""
    if entry.slot_hash and incoming.slot_hash:
        would_lose_value = entry.value_hash != incoming.value_hash and hint.strategy in KEEP_CONTENT
        if entry.slot_hash != incoming.slot_hash or would_lose_value:
            return False
    if incoming.retention_policy and entry.bound_to != incoming.bound_to:
        return False
    return max(entry.valid_from or 0, op.now) == max(incoming.valid_from or 0, op.now)


def check_preconditions(existing: Entry | None, hint: MergeHint) -> None:
    if hint.if_match_memory_id and hint.if_match_memory_id != (existing and existing.memory_id):
        raise conflict("if_match_failed", "if_match_memory_id does not name a memory that this write could change.")
    if hint.if_match_updated_at and parse_time(hint.if_match_updated_at) != (existing and existing.updated_at):
        raise conflict("if_match_failed", "if_match_updated_at is not when the memory last changed.", existing)


async def merge_into(op: Operation, existing: Entry, incoming: Version, hint: MergeHint) -> Version:
    if hint.strategy == "manual_review_required":
        message = "The memory already exists, and the hint leaves that to a person."
        op.hold("merge_hint", conflict("review_required", message, existing))
        hint = hint.model_copy(update={"strategy": "replace"})
    if hint.strategy == "create":
        raise conflict("already_exists", "The memory already exists. A merge_hint says what to do then.", existing)
    if existing.subject_hash != incoming.entry.subject_hash:
        raise conflict("other_subject", "The existing memory is about another subject.", existing)
    keeps_content = hint.strategy in KEEP_CONTENT
    if not keeps_content and (incoming.entry.source_priority or 0) < (existing.source_priority or 0):
        raise conflict("lower_source_priority", "The existing memory has a higher source_priority.", existing)
    checked_body(op, incoming.memory)

    current = Version(existing, await op.load(existing))
    before = current.memory.to_wire()
    after = combine(before, incoming.memory.to_wire(), hint)
    # As text, since Python holds 1 and True to be equal.
    if canonical_json(without_zone(after)) == canonical_json(without_zone(before)):
        op.require("write", existing)
        return current
    after["updated_at"] = next_updated_at(op, existing, None if keeps_content else incoming.memory.updated_at)
    memory = conform(Memory, after, "memory")
    return Version(await save(op, "write", Version(describe(op, memory, existing), memory), current), memory)
