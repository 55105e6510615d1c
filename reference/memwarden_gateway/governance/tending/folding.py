"""The merge operation: one of several named memories survives, and the others are deleted in its favour."""

from functools import partial
from typing import get_args

from memwarden.protocol import Json, Memory, ReturnMode
from memwarden.protocol._tending import MergePayload, MergeResult

from ...contract.problems import invalid, over_limit
from ...contract.validation import conform
from ...ledger.memories import marks
from ...ledger.memories.catalog import Entry
from ..content.extensions import PINNED, TIER
from ..content.zones import require_same_routing, zone_of
from ..core import reach
from ..core.operation import Operation
from ..core.refusals import conflict, require_active
from ..core.replay import first_answer, remember_answer, retry_key
from ..ending.lifecycle import advance, require_endable
from ..writing.conflicts import confidence_of
from ..writing.merging import deep_merge
from ..writing.procedures.machine import fsm_of
from ..writing.saving import SENSITIVITY_RANK
from ..writing.update import open_to_update, save_update
from ..writing.versions import Version
from .joining import joined

_RICHEST_FIRST = get_args(ReturnMode)


async def merge(op: Operation, payload: MergePayload) -> MergeResult:
    op.event.target, op.event.reason = payload.canonical_id, payload.reason
    if payload.canonical_id in payload.duplicate_ids:
        raise invalid("payload.duplicate_ids", "must not hold canonical_id")
    ids = list(dict.fromkeys([payload.canonical_id, *payload.duplicate_ids]))
    key = retry_key(op, payload, payload.canonical_id, None)
    if repeated := await first_answer(op, "update", key):
        op.event.disclosed = {}
        return _result(repeated[0].memory_id, ids)

    await op.read_ahead(ids)
    entries = [await _mergeable(op, memory_id) for memory_id in ids]
    settings, survivor = op.services.settings, entries[0]
    if sum(entry.size for entry in entries) > settings.max_body_bytes:
        raise over_limit("payload.duplicate_ids", "max_body_bytes", settings.max_body_bytes, "bytes of memories")
    if payload.strategy == "keep_highest_confidence":
        survivor = min(entries, key=lambda entry: (-confidence_of(entry), entry.created_at, entry.first_sequence))
    op.event.target = survivor.memory_id
    current, losers = await open_to_update(op, survivor.memory_id), [each for each in entries if each is not survivor]
    # They go first, so that the survivor does not conflict with them.
    for loser in losers:
        _require_same_owner(survivor, loser)
        await retire(op, loser, survivor.memory_id)
        op.record_side_effect(action="delete", target=loser.memory_id, links=op.event.links[-1:])
        if loser.statement_hash == survivor.statement_hash and payload.strategy != "merge_content":
            # As in consolidation, a purge of the survivor must leave no second copy of its words.
            op.link(loser.memory_id, "derived_from", survivor.memory_id)
    inherited = await _inherited(op, survivor, entries)
    if payload.strategy == "merge_content":
        sources = [Version(loser, await op.load(loser)) for loser in losers]
        united = joined(current.memory, [each.memory for each in sources])
        memory = conform(Memory, deep_merge(united, inherited), "merged")
        if len(memory.derived_from or ()) > settings.max_batch_items:
            raise over_limit("merged.derived_from", "max_batch_items", settings.max_batch_items, "items")
        merged = await save_update(op, current, memory)
        for source in sources:
            _require_joinable(op, merged, source)
            if source.entry.memory_id in (current.memory.derived_from or ()):
                # It may only have been cited before.
                op.link(survivor.memory_id, "derived_from", source.entry.memory_id)
    elif inherited:
        await save_update(op, current, conform(Memory, deep_merge(current.memory.to_wire(), inherited), "merged"))
    remember_answer(op, key, survivor.memory_id, "merged")
    return _result(survivor.memory_id, ids)


async def retire(op: Operation, loser: Entry, survivor_id: str) -> None:
    require_endable(op, "delete", loser)
    op.link(survivor_id, "supersedes", loser.memory_id)
    await advance(op, loser._replace(superseded_by=survivor_id), "deleted")


async def _mergeable(op: Operation, memory_id: str) -> Entry:
    if (entry := await op.entry(memory_id)) is None:
        raise await op.missing(memory_id)
    reach.require_findable(op.caller, entry)
    require_active(op, entry)
    return entry


async def _inherited(op: Operation, survivor: Entry, entries: list[Entry]) -> Json:
    """What protected any of them protects the survivor, or consolidation could expire a pinned fact."""
    marked = await op.read(partial(marks.get_many, tenant=op.tenant, ids=[entry.memory_id for entry in entries]))
    own, *theirs = (marked.get(entry.memory_id, marks.UNMARKED) for entry in (survivor, *entries))
    extensions: Json = {}
    if not own.is_pinned and any(each.is_pinned for each in theirs):
        extensions[PINNED] = True
    if own.is_short_term and not all(each.is_short_term for each in theirs):
        extensions[TIER] = "long_term"
    label = max((entry.sensitivity for entry in entries), key=SENSITIVITY_RANK.__getitem__)
    labelled: Json = {} if label == survivor.sensitivity else {"sensitivity": label}
    return labelled | ({"extensions": extensions} if extensions else {})


def _require_same_owner(survivor: Entry, loser: Entry) -> None:
    if loser.subject_hash != survivor.subject_hash:
        raise conflict("other_subject", "Memories about different subjects cannot be merged.", loser)
    if survivor.scope in reach.SHARED_SCOPES and loser.scope not in reach.SHARED_SCOPES:
        raise conflict("private_into_shared", "A private memory cannot be merged into a shared one.", loser)


def _require_joinable(op: Operation, merged: Version, source: Version) -> None:
    """Its text must reach no further in the survivor than it did."""
    if source.entry.bound_to not in (None, merged.entry.bound_to):
        raise conflict("other_binding", "The survivor is not bound to this memory's session or task.", source.entry)
    if _redaction(op, source.entry) > _redaction(op, merged.entry):
        raise conflict("would_reveal", "Policy hides more of this memory than it would of the survivor.", source.entry)
    if routing := op.services.router.routing:
        require_same_routing(routing, merged.entry, zone_of(merged.memory), zone_of(source.memory))
    if fsm_of(source.memory) is not None:
        raise conflict("is_a_procedure", "A procedure cannot be joined to another memory.", source.entry)


def _redaction(op: Operation, entry: Entry) -> int:
    decision = op.decide("view", entry)
    return len(_RICHEST_FIRST) if decision.decision == "deny" else _RICHEST_FIRST.index(decision.return_mode)


def _result(survivor_id: str, ids: list[str]) -> MergeResult:
    return MergeResult(memory_id=survivor_id, merged_ids=[each for each in ids if each != survivor_id])
