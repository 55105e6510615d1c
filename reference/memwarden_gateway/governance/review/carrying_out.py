"""Does what a held request asked, as its requester and under today's policy, with only the holds lifted."""

from functools import partial

from memwarden.protocol import Memory

from ...ledger.access import api_keys
from ...ledger.work.reviews import ReviewRow
from ..core import reach
from ..core.describing import describe
from ..core.identity import Caller, Identity
from ..core.operation import Operation, RetryKey
from ..core.refusals import conflict, require_active
from ..core.replay import remember_answer
from ..core.request import Request
from ..waiting.held import context_of
from ..writing.saving import SENSITIVITY_RANK, require_allowed, save
from ..writing.screening import screen
from ..writing.versions import Version, next_updated_at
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
    if key_id := trial.caller.identity.key_id:
        key = await trial.rely_on(partial(api_keys.get, tenant=op.tenant, key_id=key_id))
        if key is None or key.revoked_at is not None:
            raise conflict("requester_revoked", "The key that made the request has been revoked.")
    for source in (proposed.derived_from or ()) if proposed else ():
        cited = await trial.entry(source)
        is_withdrawn = cited and cited.state in ("revoked", "deleted") and cited.sequence > review.sequence
        if cited and is_withdrawn and reach.can_find(trial.caller, cited):
            raise conflict("source_withdrawn", f"Its source {source!r} has been {cited.state} since the request.")
    await carry_out(trial, review, proposed)
    # The hash says for itself whether the write's hint matched by statement.
    if review.base_hash not in [await base_of(trial, by_statement=choice) for choice in (False, True)]:
        raise changed
    return touched(trial)


async def carry_out(op: Operation, review: ReviewRow, proposed: Memory | None, editor: Operation | None = None) -> None:
    """`editor` is the reviewer's operation, if they have edited the proposal."""
    op.is_approved = True
    if proposed is None:
        fields = {
            "memory_id": review.memory_id,
            "reason": review.reason,
            f"{review.operation}d_at": review.effective_at,
        }
        payload = op.request.endpoint.payload.model_validate(fields)
        await HOLDABLE[op.request.endpoint](op, payload)
        return
    proposed, previous = screen(op, proposed), None
    if existing := await op.entry(review.memory_id):
        require_active(op, existing)
        previous = Version(existing, await op.load(existing))
        # A replica, and `if_match_updated_at`, must see this as a change made now.
        proposed = proposed.model_copy(update={"updated_at": next_updated_at(op, existing)})
    new = Version(describe(op, proposed, existing), proposed)
    if editor and previous and SENSITIVITY_RANK[new.entry.sensitivity] < SENSITIVITY_RANK[previous.entry.sensitivity]:
        # The right to lower the label is then the reviewer's to have, and not the requester's.
        editor.require("lower_sensitivity", previous.entry)
        previous = Version(previous.entry._replace(sensitivity=new.entry.sensitivity), previous.memory)
    require_allowed(op, review.operation, new.entry)
    await save(op, review.operation, new, previous)
    await op.run_deferred()
    if review.retry_key_hash and review.retry_body_hash:
        key = RetryKey(review.retry_key_hash, review.retry_body_hash, is_explicit=False)
        remember_answer(op, key, review.memory_id, "replaced" if previous else "created")
