"""Does what a held request asked, as its requester and under today's policy, with only the holds lifted."""

from memwarden.protocol import Memory

from ...ledger.reviews import ReviewRow
from ..describing import describe
from ..identity import Caller, Identity
from ..operation import Operation, Request, RetryKey
from ..refusals import conflict, require_active
from ..replay import remember_answer
from ..saving import require_allowed, save
from ..screening import screen
from ..versions import Version, next_updated_at
from .held import context_of
from .holdable import BY_NAME, HOLDABLE, base_of, touched


def request_of(review: ReviewRow) -> Request:
    context = context_of(review)
    identity = Identity.recalled(review.credential, review.role, review.tenant, context, review.bindings.split())
    caller = Caller(identity, context, review.tenant)
    return Request(caller, BY_NAME[review.operation], review.request_id, review.memory_id)


async def rehearse(op: Operation, review: ReviewRow, proposed: Memory | None) -> list[str]:
    """Raises what an approval would meet. Otherwise returns the memories that it would change."""
    trial = op.rehearse(request_of(review))
    changed = conflict("base_changed", "The memory, or one that this would affect, has changed since the request.")
    # Judged first, since a changed base could otherwise show as some other refusal.
    if (entry := await trial.entry(review.memory_id)) and entry.sequence > review.sequence:
        raise changed
    await carry_out(trial, review, proposed)
    if await base_of(trial) != review.base_hash:
        raise changed
    return touched(trial)


async def carry_out(op: Operation, review: ReviewRow, proposed: Memory | None) -> None:
    op.is_approved = True
    if proposed is None:
        payload = op.request.endpoint.payload.model_validate({"memory_id": review.memory_id, "reason": review.reason})
        await HOLDABLE[op.request.endpoint](op, payload)
        return
    proposed, previous = screen(op, proposed), None
    if existing := await op.entry(review.memory_id):
        require_active(op, existing)
        previous = Version(existing, await op.load(existing))
        # A replica, and `if_match_updated_at`, must see this as a change made now.
        proposed = proposed.model_copy(update={"updated_at": next_updated_at(op, existing)})
    new = Version(describe(op, proposed, existing), proposed)
    require_allowed(op, review.operation, new.entry)
    await save(op, review.operation, new, previous)
    await op.run_deferred()
    if review.retry_key_hash and review.retry_body_hash:
        key = RetryKey(review.retry_key_hash, review.retry_body_hash, is_explicit=False)
        remember_answer(op, key, review.memory_id, "replaced" if previous else "created")
