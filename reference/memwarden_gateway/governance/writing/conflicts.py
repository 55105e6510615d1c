"""Settles two live memories that give one subject's slot different values."""

import math

from memwarden import MGPError
from memwarden.protocol import Link

from ...clock import SECOND, format_time
from ...ledger.memories.catalog import Entry
from ..core import reach
from ..core.describing import describe
from ..core.operation import REVIEW_REQUIRED, Operation
from ..core.refusals import can_end, conflict
from .versions import Version, next_updated_at, store

_UNSTATED_CONFIDENCE = 0.5


async def settle_conflicts(op: Operation, new: Version, *, is_new: bool) -> Version:
    """Supersedes the version's rivals, or returns it superseded or cut short, or refuses."""
    entry = new.entry
    slot_hash, mode = entry.slot_hash, op.services.settings.conflict_mode
    if slot_hash is None or entry.state_at(op.now) != "active":
        return new
    in_slot = await op.active_by("slot_hash", slot_hash, unless_value=entry.value_hash)
    rivals = [other for other in in_slot if are_rivals(op, entry, other)]
    if not rivals:
        return new
    if mode == "manual_review_required":
        op.hold("conflict", _unresolved(op, entry, rivals[0], "conflicts are left to a person"))
    if mode == "coexist_with_validity_window":
        for rival in rivals:
            if _start(rival) >= _start(entry) or rival.valid_to is not None:
                raise _unresolved(op, entry, rival, "their validity windows overlap")
            await _close_window(op, entry, rival)
        return new

    winners = [rival for rival in rivals if _strength(op, rival) > _strength(op, entry)]
    if winners and mode != "manual_review_required":
        begins = max(op.now, _start(entry))
        winner = max(winners, key=lambda rival: (-max(begins, _start(rival)), _strength(op, rival)))
        if not is_new:
            raise _unresolved(op, entry, winner, f"it outranks this one under {mode}")
        op.link(winner.memory_id, "supersedes", entry.memory_id)
        if winner.valid_from is None or winner.valid_from <= begins:
            return Version(entry._replace(state="expired", superseded_by=winner.memory_id), new.memory)
        # The newcomer is true until the winner begins, and meanwhile outranks the rivals that are left.
        entry = entry._replace(valid_to=winner.valid_from)
        new = Version(entry, new.memory.model_copy(update={"valid_to": format_time(winner.valid_from)}))
        rivals = [rival for rival in rivals if are_rivals(op, entry, rival)]
    for rival in rivals:
        if _start(entry) > max(op.now, _start(rival)):
            # The rival stays true until the newcomer begins.
            await _close_window(op, entry, rival)
            continue
        _require_displaceable(op, entry, rival)
        supersede(op, entry, rival)
    return new


def supersede(op: Operation, entry: Entry, rival: Entry) -> None:
    op.link(entry.memory_id, "supersedes", rival.memory_id)
    op.record_side_effect(action="expire", target=rival.memory_id, links=op.event.links[-1:])
    op.draft.put(rival._replace(state="expired", superseded_by=entry.memory_id))


def are_rivals(op: Operation, entry: Entry, other: Entry) -> bool:
    return (
        other.memory_id != entry.memory_id
        and other.value_hash != entry.value_hash
        and other.state_at(op.now) == "active"
        # What holds for one session must not displace what holds for all.
        and other.bound_to == entry.bound_to
        # What has already ended is history, and displaces nothing.
        and max(_start(entry), _start(other), op.now) < min(_end(entry), _end(other))
    )


def _start(entry: Entry) -> float:
    return -math.inf if entry.valid_from is None else entry.valid_from


def _end(entry: Entry) -> float:
    return math.inf if entry.valid_to is None else entry.valid_to


def confidence_of(entry: Entry) -> float:
    return _UNSTATED_CONFIDENCE if entry.confidence is None else entry.confidence


def _strength(op: Operation, entry: Entry) -> tuple[float, int]:
    # Whole seconds, since many clients send no finer. A date in the future does not make a memory unbeatable.
    recency = min(entry.updated_at, entry.stored_at) // SECOND
    match op.services.settings.conflict_mode:
        case "source_priority":
            return entry.source_priority or 0, recency
        case "confidence_weighted":
            return confidence_of(entry), recency
    return 0, recency


async def _close_window(op: Operation, entry: Entry, rival: Entry) -> None:
    assert entry.valid_from is not None
    _require_displaceable(op, entry, rival)
    current = await op.load(rival)
    ending = {"valid_to": format_time(entry.valid_from), "updated_at": next_updated_at(op, rival)}
    closed = current.model_copy(update=ending)
    op.link(entry.memory_id, "supersedes", rival.memory_id)
    op.record_side_effect(action="update", target=rival.memory_id, links=op.event.links[-1:])
    store(op, Version(describe(op, closed, rival), closed), Version(rival, current))


def _require_displaceable(op: Operation, entry: Entry, rival: Entry) -> None:
    if can_end(op, "expire", rival):
        return
    refusal, decision = _unresolved(op, entry, rival, "this caller may not supersede it"), op.decide("expire", rival)
    if not reach.can_change(op.caller, rival) or (
        decision.decision == "deny" and decision.reason_code != REVIEW_REQUIRED
    ):
        raise refusal
    op.hold("conflict", refusal)


def _unresolved(op: Operation, entry: Entry, rival: Entry, why: str) -> MGPError:
    op.event.links.append(
        Link(source_memory_id=entry.memory_id, relation="conflicts_with", target_memory_id=rival.memory_id)
    )
    return conflict("conflicts_with", f"The memory {rival.memory_id!r} gives this key another value, and {why}.", rival)
