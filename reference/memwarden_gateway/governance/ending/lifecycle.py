"""Expire, revoke and delete. A memory only ever moves forward: active, expired, revoked, deleted."""

from typing import Literal, TypeAlias, get_args

from memwarden.protocol import DeletePayload, ExpirePayload, RevokePayload, TransitionPayload, TransitionResult
from memwarden_adapters.router import HOLDING

from ...clock import SECOND, parse_time
from ...contract.problems import invalid
from ...ledger.memories.catalog import Entry, State
from ..core.operation import Operation
from ..core.refusals import conflict, needs_review, review_required
from ..writing.saving import require_allowed
from ..writing.versions import Version, move_to_holding

Ending: TypeAlias = Literal["expire", "revoke", "delete", "purge"]

ORDER: tuple[State, ...] = get_args(State)
ACTIONS: dict[State, Ending] = {"expired": "expire", "revoked": "revoke", "deleted": "delete"}
_CLOCK_SKEW = 300 * SECOND


async def expire(op: Operation, payload: ExpirePayload) -> TransitionResult:
    return await _transition(op, payload, "expired", payload.expired_at)


async def revoke(op: Operation, payload: RevokePayload) -> TransitionResult:
    return await _transition(op, payload, "revoked", payload.revoked_at)


async def delete(op: Operation, payload: DeletePayload) -> TransitionResult:
    return await _transition(op, payload, "deleted", payload.deleted_at)


def note_reason(op: Operation, payload: TransitionPayload, state: str, effective_at: str | None) -> None:
    if effective_at and parse_time(effective_at) > op.now + _CLOCK_SKEW:
        raise invalid(f"payload.{state}_at", "is in the future; to end a memory later, set ttl_seconds or valid_to")
    op.event.reason, op.event.effective_at = payload.reason, effective_at


def require_endable(op: Operation, action: Ending, entry: Entry) -> None:
    """A binding to a session or task does not apply here: a subject can have a memory forgotten from anywhere."""
    require_allowed(op, action, entry)
    if needs_review(op, entry):
        op.hold("retention_policy", review_required(entry))


async def _transition(
    op: Operation, payload: TransitionPayload, state: Literal["expired", "revoked", "deleted"], at: str | None
) -> TransitionResult:
    note_reason(op, payload, state, at)
    entry = await op.existing_entry(payload.memory_id, to_change=True)
    require_endable(op, ACTIONS[state], entry)
    if ORDER.index(state) < ORDER.index(entry.state):
        raise conflict(f"memory_{entry.state}", f"The memory is {entry.state}, and cannot go back to {state}.", entry)
    if state != entry.state:
        await advance(op, entry, state)
    return TransitionResult(memory_id=entry.memory_id, state=state)


async def advance(op: Operation, entry: Entry, state: State) -> None:
    if state != "expired" and entry.backend != HOLDING:
        entry = move_to_holding(op, Version(entry, await op.load(entry)))
    op.draft.put(entry._replace(state=state))
