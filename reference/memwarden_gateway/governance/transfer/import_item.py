"""What an import does with one memory that is not a purge's tombstone."""

from collections.abc import Sequence

from memwarden.protocol import Json, Memory, MergeHint

from ...clock import parse_time
from ...ledger.memories.catalog import Entry
from ..content.stored_form import encode
from ..content.zones import without_zone
from ..core.describing import describe
from ..core.operation import Operation
from ..core.refusals import require_active
from ..core.replay import canonical_json
from ..ending.lifecycle import ACTIONS, ORDER, advance, require_endable
from ..writing.saving import require_allowed, save
from ..writing.screening.findings import Findings
from ..writing.versions import Version
from ..writing.write import check_preconditions, find_existing, find_same_id, merge_into
from .imported import Imported, redacted
from .mirroring import is_restored, mirror

# An import keeps ids, so only a hint that asks for it folds one memory into another with a different id.
_FOLDING = ("dedupe", "merge", "reinforce", "manual_review_required")


async def apply_item(op: Operation, item: Imported, hint: MergeHint) -> str:
    assert item.state != "purged"
    op.findings = Findings(item.memory)
    incoming = Version(describe(op, item.memory, origin=item.origin), item.memory)
    require_allowed(op, "write", incoming.entry)
    may_fold = hint.strategy in _FOLDING or hint.dedupe_key or hint.if_match_memory_id
    # An inactive memory says nothing about a live one that happens to have the same words.
    if may_fold and item.state == "active":
        entry = await find_existing(op, incoming.entry, hint, item.memory.memory_id)
    else:
        entry = await find_same_id(op, item.memory.memory_id, hint)
    check_preconditions(entry, hint)
    is_mirror = item.origin.creator is not None and hint.strategy in ("upsert", "replace") and not may_fold
    if item.origin.creator and item.memory.derived_from and item.memory.memory_id == (entry or item.memory).memory_id:
        _restore_links(op, item.memory, item.unseen_sources)
    if item.state != "active":
        ended = incoming.entry._replace(state=item.state, superseded_by=item.superseded_by)
        # The mark stays, so that the blank is never taken for the memory.
        marked = {"backend_ref": {"policy_view": "metadata_only"}} if item.is_blank else {}
        incoming = Version(ended, item.memory.model_copy(update=marked))
    if entry is None:
        return (await _add(op, item, incoming, is_mirror=is_mirror)).memory_id
    entry = await _update_content(op, item, incoming, entry, hint, is_mirror=is_mirror)
    await _advance_state(op, item, entry)
    return entry.memory_id


async def _add(op: Operation, item: Imported, incoming: Version, *, is_mirror: bool) -> Entry:
    if item.is_blank and item.state == "expired":
        raise redacted()
    _link_successor(op, item)
    return await (mirror(op, item, incoming, None) if is_mirror else save(op, "write", incoming, None))


async def _update_content(
    op: Operation, item: Imported, incoming: Version, entry: Entry, hint: MergeHint, *, is_mirror: bool
) -> Entry:
    is_back = is_mirror and is_restored(item, entry)
    if item.is_blank or (not is_back and await _is_identical(op, entry, item.memory)):
        return entry
    if is_mirror or (op.caller.is_privileged and item.state != "active" and await _is_blank(op, entry)):
        return await mirror(op, item, incoming, entry)
    if (item.state, entry.state_at(op.now)) != ("expired", "expired"):
        require_active(op, entry)
    return (await merge_into(op, entry, incoming, hint)).entry


async def _advance_state(op: Operation, item: Imported, entry: Entry) -> None:
    assert item.state != "purged"
    if ORDER.index(item.state) > ORDER.index(entry.state_at(op.now)):
        require_endable(op, ACTIONS[item.state], entry)
        op.record_side_effect(action=ACTIONS[item.state], target=entry.memory_id, links=[])
        _link_successor(op, item)
        await advance(op, entry._replace(superseded_by=item.superseded_by or entry.superseded_by), item.state)


def _restore_links(op: Operation, memory: Memory, unseen: Sequence[str]) -> None:
    """Whether a purge reaches a derivative depends on what its writer saw, not on what the importer sees."""
    for source in dict.fromkeys(memory.derived_from or ()):
        if source != memory.memory_id:
            op.link(memory.memory_id, "derived_from", source, was_seen=source not in unseen)


async def _is_blank(op: Operation, entry: Entry) -> bool:
    return entry.state != "active" and "policy_view" in ((await op.load(entry)).backend_ref or ())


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
    wire = without_zone(memory.to_wire())
    fields: Json = {name: value for name, value in wire.items() if value not in ({}, [], None) and name != "updated_at"}
    # As text, since Python holds 1, 1.0 and True to be equal.
    return canonical_json(fields)
