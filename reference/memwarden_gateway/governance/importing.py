"""The import operation: many writes and changes of state, judged together and committed together."""

from collections.abc import Mapping

from memwarden import MGPError
from memwarden.protocol import ImportPayload, ImportResult, Json, Memory, MergeHint

from ..clock import parse_time
from ..contract.problems import invalid, over_limit
from ..ledger import lineage
from ..ledger.catalog import Entry
from .content import encode
from .describing import describe
from .import_replay import earlier_import, import_key, remember_import
from .imported import Imported, read_imported, redacted
from .lifecycle import ACTIONS, ORDER, advance, require_endable
from .operation import Operation
from .purge import destroy_with_derivatives
from .refusals import require_active
from .replay import canonical_json
from .saving import require_allowed, save
from .versions import Version
from .write import NO_HINT, check_preconditions, find_existing, find_same_id, merge_into

_FOR_ONE_MEMORY = ("dedupe_key", "conflict_key", "if_match_memory_id", "if_match_updated_at")
# An import keeps ids, so only a hint that asks for it folds one memory into another with a different id.
_FOLDING = ("dedupe", "merge", "reinforce", "manual_review_required")
_BETWEEN_PAUSES = 50


async def import_memories(op: Operation, payload: ImportPayload) -> ImportResult:
    if len(payload.memories) > (limit := op.services.settings.max_import_items):
        raise over_limit("payload.memories", "max_import_items", limit, "memories, unless execution_mode is async")
    check_hint(payload)
    key, given = import_key(op, payload), [memory.memory_id for memory in payload.memories]
    if (answer := await earlier_import(op, key, given)) is not None:
        ids = [answer.get(str(place), memory_id) for place, memory_id in enumerate(given)]
    else:
        ids = await apply_import(op, dict(enumerate(payload.memories)), payload.merge_hint)
        remember_import(op, key, {str(place): ids[place] for place in range(len(ids)) if ids[place] != given[place]})
    return ImportResult(memory_ids=ids, written_count=len(ids))


def check_hint(payload: ImportPayload) -> None:
    if payload.merge_hint and len(payload.memories) > 1:
        for name in _FOR_ONE_MEMORY:
            if getattr(payload.merge_hint, name) is not None:
                raise invalid(f"payload.merge_hint.{name}", "names one memory, so it cannot go with several")


async def apply_import(op: Operation, memories: Mapping[int, Memory], hint: MergeHint | None) -> list[str]:
    """`memories` are keyed by their place in the request. Returns the id under which each is kept."""
    op.allow("nothing_to_change")
    ids = {place: memory.memory_id for place, memory in memories.items()}
    await op.read_ahead(set(ids.values()))
    place = 0
    try:
        items = {}
        for place, memory in memories.items():
            items[place] = read_imported(op, memory, hint)
        # Purges go first, and cancel whatever came before them in the list.
        purged_at = {ids[place]: place for place, item in items.items() if item.state == "purged"}
        for memory_id, place in purged_at.items():  # noqa: B007
            await _purge(op, memory_id)
        for place, item in items.items():
            if place > purged_at.get(ids[place], -1):
                ids[place] = await _apply(op, item, hint or NO_HINT)
            if place % _BETWEEN_PAUSES == 0:
                await op.services.ledger.give_way()
    except MGPError as error:
        details = {**error.details, "index": place}
        raise type(error)(f"memories[{place}]: {error.message}", details, status=error.status) from None
    await op.run_deferred()
    created = [entry.memory_id for entry in op.draft.entries.values() if not entry.first_sequence]
    if op.caller.is_privileged and created:
        # A source may arrive after what was derived from it, and a purge of it must still reach that.
        op.on_commit(lambda session, _: lineage.mark_seen(session, op.tenant, created))
    op.event.written = list(op.draft.entries)
    op.event.result_count = len(op.event.written)
    if len(ids) == 1:
        (op.event.target,) = ids.values()
    return list(ids.values())


async def _purge(op: Operation, memory_id: str) -> None:
    if entry := await op.entry(memory_id):
        require_endable(op, "purge", entry)
        op.record_side_effect(action="purge", target=memory_id, links=[])
        await destroy_with_derivatives(op, entry)


async def _apply(op: Operation, item: Imported, hint: MergeHint) -> str:
    assert item.state != "purged"
    incoming = Version(describe(op, item.memory, origin=item.origin), item.memory)
    require_allowed(op, "write", incoming.entry)
    may_fold = hint.strategy in _FOLDING or hint.dedupe_key or hint.if_match_memory_id
    # An inactive memory says nothing about a live one that happens to have the same words.
    if may_fold and item.state == "active":
        entry = await find_existing(op, incoming.entry, hint, item.memory.memory_id)
    else:
        entry = await find_same_id(op, item.memory.memory_id, hint)
    check_preconditions(entry, hint)
    if entry is None:
        if item.is_blank and item.state == "expired":
            raise redacted()
        if item.state != "active":
            incoming = Version(incoming.entry._replace(state=item.state, superseded_by=item.superseded_by), item.memory)
            _link_successor(op, item)
        return (await save(op, "write", incoming, None)).memory_id

    are_both_ended = item.state != "active" and entry.state_at(op.now) != "active"
    is_out_of_sight = are_both_ended and entry.state in ("revoked", "deleted")
    if not (item.is_blank or is_out_of_sight or await _is_identical(op, entry, item.memory)):
        if not are_both_ended:
            require_active(op, entry)
        entry = (await merge_into(op, entry, incoming, hint)).entry
    if ORDER.index(item.state) > ORDER.index(entry.state_at(op.now)):
        require_endable(op, ACTIONS[item.state], entry)
        op.record_side_effect(action=ACTIONS[item.state], target=entry.memory_id, links=[])
        _link_successor(op, item)
        await advance(op, entry._replace(superseded_by=item.superseded_by or entry.superseded_by), item.state)
    return entry.memory_id


def _link_successor(op: Operation, item: Imported) -> None:
    if item.superseded_by:
        op.link(item.superseded_by, "supersedes", item.memory.memory_id)


async def _is_identical(op: Operation, entry: Entry, memory: Memory) -> bool:
    if op.services.content.hash_of(encode(memory)) == entry.body_hash:
        return True
    # Storing a replacement can move `updated_at` on, and that must not make it differ from itself.
    if memory.updated_at and parse_time(memory.updated_at) > entry.updated_at:
        return False
    return _substance(await op.load(entry)) == _substance(memory)


def _substance(memory: Memory) -> str:
    fields: Json = {name: value for name, value in memory.to_wire().items() if value != {} and name != "updated_at"}
    # As text, since Python holds 1, 1.0 and True to be equal.
    return canonical_json(fields)
