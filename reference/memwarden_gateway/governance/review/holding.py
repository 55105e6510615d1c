"""Turns a request that must wait for a person into a review.

The operation runs to its end, so that only what would otherwise succeed is held. Its draft is then set aside.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from memwarden import ConflictUnresolvedError
from memwarden.protocol import WireModel, WritePayload, WriteResult
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._procedures import STEP
from memwarden.protocol._review import Review, ReviewSubmission
from memwarden.protocol._tending import PIN

from ...contract.validation import conform
from ...ids import new_key
from ...ledger.work import reviews
from ...ledger.work.reviews import ReviewRow
from ...policy.hook import denial
from ..content.extensions import REVIEW_ID
from ..core import reach
from ..core.identity import Caller
from ..core.operation import REVIEW_REQUIRED, Hold, Operation
from ..core.refusals import conflict
from ..core.replay import canonical_json
from ..waiting.held import HeldRequests, labels_of, screened_in, summary_of
from ..writing.incoming import merge_hint_of
from .holdable import BY_NAME, HOLDABLE, base_of, touched

T = TypeVar("T")

_HELD_AS_THEIR_ACTION = (endpoints.WRITE_BATCH, PIN, STEP)


async def held_if_needed(op: Operation, handler: Callable[[Operation, Any], Awaitable[T]], payload: Any) -> T:
    if op.request.endpoint not in HOLDABLE and op.request.endpoint not in _HELD_AS_THEIR_ACTION:
        return await handler(op, payload)
    op.holds = holds = list[Hold]()
    result = await handler(op, payload)
    if not holds:
        return result
    refusal = holds[0].refusal
    is_conflict = isinstance(refusal, ConflictUnresolvedError)
    if not touched(op):
        if is_conflict:
            raise refusal
        return result
    review, pending = await _queue(op, op, payload)
    if pending and not is_conflict:
        return cast(T, pending)
    # The other replies are closed objects, and MGP answers a conflict with 409.
    refusal = refusal if is_conflict else conflict(REVIEW_REQUIRED, "Policy leaves this to a reviewer.")
    message = f"{refusal.message} It is held as {review.review_id}."
    op.refusal = ConflictUnresolvedError(message, {**refusal.details, "review_id": review.review_id})
    op.event.decision = denial(refusal.details["reason"], op.event.decision.applied_rules)
    op.event.disclosed = {}
    return result


async def submit(op: Operation, submission: ReviewSubmission) -> Review:
    endpoint, caller = BY_NAME[submission.operation], op.caller
    payload = conform(endpoint.payload, submission.payload, "payload", "payload")
    context = caller.context.model_copy(update={"requested_action": endpoint.action})
    request = replace(op.request, caller=Caller(caller.identity, context, op.tenant), endpoint=endpoint)
    trial = op.rehearse(replace(request, target=getattr(payload, "memory_id", request.target)))
    trial.holds = [Hold("requested", conflict(REVIEW_REQUIRED, "Its writer asked for a review."))]
    try:
        await HOLDABLE[endpoint](trial, payload)
    finally:
        op.event.target, op.event.is_for_subject = trial.event.target, trial.event.is_for_subject
    if not touched(trial):
        raise conflict("nothing_to_review", "This request would change nothing.")
    review, _ = await _queue(op, trial, payload)
    op.event.disclosed = {}
    return summary_of(review).model_copy(update={"screened": screened_in(trial)})


async def _queue(op: Operation, trial: Operation, payload: WireModel) -> tuple[ReviewRow, WriteResult | None]:
    """Has `op` commit, as a review, what `trial` drafted. For a write, also returns the reply."""
    await trial.run_deferred()
    assert trial.holds
    target, action, held = trial.event.target, trial.request.endpoint.action, HeldRequests(op.services)
    caller, key, hint = trial.caller, trial.retry_key, isinstance(payload, WritePayload) and merge_hint_of(payload)
    base = await base_of(trial, by_statement=bool(hint and hint.strategy != "create"))
    entry = trial.draft.entries.get(target) or (await trial.entries([target]))[target]
    proposed = await trial.load(entry) if action in ("write", "update") else None
    cited = await op.entries(proposed.derived_from or ()) if proposed else {}
    sources = [source for source in cited.values() if reach.can_find(caller, source)]
    context, acting = caller.context.model_dump_json(exclude_unset=True), caller.context.acting_for_subject
    asked = (action, caller.identity.credential, context, canonical_json(payload.to_wire()), base.hex())
    request_hash = op.hasher.digest("review", *asked)

    op.start_over()
    op.rely_on_standing(sources)
    op.allow("held_for_review", trial.holds[0].refusal.details.get("applied_rules", []))
    if review := await op.rely_on(partial(reviews.same_request, tenant=op.tenant, request_hash=request_hash)):
        proposed = await held.proposed(op, review)
    else:
        review = ReviewRow(
            tenant=op.tenant,
            review_id=f"rev_{new_key()}",
            status="pending",
            operation=action,
            memory_id=target,
            cause=trial.holds[0].cause,
            request_id=op.request.request_id,
            credential=caller.identity.credential,
            role=caller.identity.role,
            bindings=" ".join(caller.identity.bindings),
            context=context,
            sequence=0,
            created_at=op.now,
            subject_hash=entry.subject_hash,
            acting_hash=reach.subject_hash(op.hasher, op.tenant, acting.kind, acting.id),
            base_hash=base,
            request_hash=request_hash,
            retry_key_hash=key.key_hash if key and proposed else None,
            retry_body_hash=key.body_hash if key and proposed else None,
            reason=getattr(payload, "reason", None),
            effective_at=trial.event.effective_at,
            handle=None,
        )
        held.add(op, review, proposed, sources)
    op.event.target = review.memory_id
    if action != "write" or proposed is None:
        return review, None
    labels = labels_of(op, review, proposed)
    view = op.show(labels, proposed, op.decide("view", labels))
    view.memory.backend_ref = {**(view.memory.backend_ref or {}), REVIEW_ID: review.review_id}
    return review, WriteResult(**vars(view), resolution="pending_review")
