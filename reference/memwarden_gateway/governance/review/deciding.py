"""What a reviewer does: list held requests, look at one, and approve or reject it."""

from functools import partial

from memwarden import BackendError, MemoryNotFoundError, MGPError, PolicyDeniedError
from memwarden.protocol import Memory
from memwarden.protocol._review import (
    Approval,
    FieldChange,
    Rejection,
    Review,
    ReviewDetail,
    ReviewLookup,
    ReviewPage,
    ReviewQuery,
)

from ...contract.problems import invalid
from ...ledger.memories.catalog import Entry
from ...ledger.work import reviews
from ...ledger.work.reviews import ReviewRow
from ..core import reach
from ..core.operation import Operation
from ..core.refusals import conflict
from ..core.tokens import make_token, read_token
from ..waiting.held import HeldRequests, labels_of, screened_in, shown, summary_of
from ..writing.procedures.machine import FIELD, fsm_of, read_machine
from ..writing.screening.credentials import without_credentials
from ..writing.update import patched
from .carrying_out import carry_out, rehearse, request_of
from .differences import differences

_DEFAULT_LIMIT = 50


async def list_reviews(op: Operation, query: ReviewQuery) -> ReviewPage:
    op.require("search")
    op.event.is_for_subject = False
    status, limit = query.status or "pending", op.page_size(query.limit or _DEFAULT_LIMIT)
    after = int(read_token(op, status, query.pagination_token)) if query.pagination_token else 0
    found: list[ReviewRow] = []
    while len(found) <= limit:
        read = partial(reviews.page, tenant=op.tenant, status=status, after=after, limit=limit + 1)
        batch = await op.read(read, heavy=True)
        found += [review for review in batch if _is_within_reach(op, review)]
        if len(batch) <= limit:
            break
        after = batch[-1].sequence
    page = found[:limit]
    op.event.result_count = len(page)
    next_token = make_token(op, status, str(page[-1].sequence)) if len(found) > limit else None
    return ReviewPage(reviews=list(map(summary_of, page)), next_token=next_token)


async def get_review(op: Operation, lookup: ReviewLookup) -> ReviewDetail:
    review = await _find(op, lookup.review_id)
    if review.status != "pending" or op.caller.identity.role == "agent":
        return ReviewDetail(review=summary_of(review))
    entry, proposed = await _require_reviewable(op, review)
    detail = ReviewDetail(review=summary_of(review, proposed and shown(op, review, proposed)))
    if entry:
        decision = op.decide("view", entry)
        detail.current = op.show(entry, await op.load(entry), decision, if_expired=True, if_withdrawn=True).memory
    if detail.review.proposed:
        detail.changes = differences(detail.current, detail.review.proposed)
    elif entry:
        ended = f"{review.operation}d"
        detail.changes = [FieldChange(field="backend_ref.mgp_state", before=entry.state_at(op.now), after=ended)]
    try:
        others = await op.entries([name for name in await rehearse(op, review, proposed) if name != review.memory_id])
        detail.also_affects = sorted(name for name, other in others.items() if reach.is_in_scope(op.caller, other))
    except BackendError:
        raise
    except MGPError as error:
        detail.obstacle = error.to_object()
    return detail


async def approve(op: Operation, approval: Approval) -> Review:
    review = await _find(op, approval.review_id)
    if review.credential == op.caller.identity.credential:
        raise PolicyDeniedError("Nobody approves their own request: use another key.", {"reason": "own_request"})
    if review.status == "approved" and approval.patch is not None:
        raise conflict("review_approved", "The request has already been approved, so no edit can be made to it.")
    if _is_repeat(op, review, "approved", approval.reason):
        return summary_of(review)
    _, proposed = await _require_reviewable(op, review)
    await rehearse(op, review, proposed)
    requester = op.on_behalf_of(request_of(review))
    if approval.patch is not None:
        if proposed is None:
            raise invalid("payload.patch", f"cannot go with a request to {review.operation}")
        proposed = patched(op, proposed, approval.patch)
        if FIELD in approval.patch.get("content", {}) and (fsm := fsm_of(proposed)) is not None:
            read_machine(fsm)
    await carry_out(requester, review, proposed, None if approval.patch is None else op)
    reason = "approved" if approval.patch is None else "approved_with_edits"
    requester.event.decision = requester.event.decision.model_copy(update={"reason_code": reason})
    requester.event.links = [link for link in requester.event.links if link.relation != "conflicts_with"]
    op.pending.change.events.append(requester.event)
    return _close(op, review, "approved", approval.reason).model_copy(update={"screened": screened_in(requester)})


async def reject(op: Operation, rejection: Rejection) -> Review:
    review = await _find(op, rejection.review_id)
    if _is_repeat(op, review, "rejected", rejection.reason):
        return summary_of(review)
    await _require_reviewable(op, review)
    op.services.work_owed.set()
    return _close(op, review, "rejected", rejection.reason)


async def _find(op: Operation, review_id: str) -> ReviewRow:
    op.require("search")
    review = await op.rely_on(partial(reviews.get, tenant=op.tenant, review_id=review_id))
    if review is None or not _is_within_reach(op, review):
        raise MemoryNotFoundError(f"No review has the id {review_id!r}.", {"reason": "not_found"})
    op.event.target = review.memory_id
    op.event.is_for_subject = review.acting_hash in reach.subjects_by_hash(op.hasher, op.caller)
    return review


def _is_within_reach(op: Operation, review: ReviewRow) -> bool:
    if op.caller.is_privileged:
        return True
    named = reach.subjects_by_hash(op.hasher, op.caller)
    if op.caller.identity.role == "agent":
        return review.credential == op.caller.identity.credential and review.acting_hash in named
    return review.subject_hash in named


def _is_repeat(op: Operation, review: ReviewRow, status: str, reason: str | None) -> bool:
    if review.status == "pending":
        return False
    reason = reason and without_credentials(reason)
    if (review.status, review.decided_by, review.decision_reason) != (status, op.caller.identity.credential, reason):
        raise conflict(f"review_{review.status}", f"The request has already been {review.status}.")
    op.allow("replayed")
    return True


async def _require_reviewable(op: Operation, review: ReviewRow) -> tuple[Entry | None, Memory | None]:
    """Returns the memory's entry as it is now, and the memory that is proposed."""
    entry, proposed = await op.entry(review.memory_id), await HeldRequests(op.services).proposed(op, review)
    if entry and entry.subject_hash != review.subject_hash:
        # Somebody else's memory has taken the id since.
        entry = None
    for labels in filter(None, (entry, labels_of(op, review, proposed) if proposed else None)):
        op.require("review", labels)
    return entry, proposed


def _close(op: Operation, review: ReviewRow, status: str, reason: str | None) -> Review:
    # A reviewer may well quote the secret that they are objecting to.
    reason = reason and without_credentials(reason)
    closed, held = review.closed(status, op.now, op.caller.identity.credential, reason), HeldRequests(op.services)
    op.event.reason = reason
    op.on_commit(lambda session, _: held.close(session, review, closed))
    return summary_of(closed)
