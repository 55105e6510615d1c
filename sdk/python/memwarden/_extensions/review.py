"""Requests that are held for a person's decision."""

from __future__ import annotations

from .._calling import Calling, Context, Reply, as_payload
from .._requests import without_none
from .._steps import operation
from ..protocol import Json, WireModel, _review
from ..protocol._review import HeldOperation, Review, ReviewDetail, ReviewPage, ReviewQuery


class ReviewOperations(Calling):
    @operation
    def submit_for_review(
        self,
        policy_context: Context,
        operation: HeldOperation,
        payload: WireModel | Json,
        *,
        request_id: str | None = None,
    ) -> Reply[Review]:
        """Hold an operation, with its usual payload, until a reviewer approves it."""
        submission = {"operation": operation, "payload": as_payload(payload)}
        return self._call(_review.SUBMIT, policy_context, submission, request_id)

    @operation
    def list_reviews(
        self, policy_context: Context, query: ReviewQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[ReviewPage]:
        """Return one page of held requests, oldest first. By default, those that are pending."""
        return self._call(_review.LIST, policy_context, as_payload(query), request_id)

    @operation
    def get_review(
        self, policy_context: Context, review_id: str, *, request_id: str | None = None
    ) -> Reply[ReviewDetail]:
        """A reviewer gets what the request would change. Its requester gets only its status."""
        return self._call(_review.GET, policy_context, {"review_id": review_id}, request_id)

    @operation
    def approve_review(
        self,
        policy_context: Context,
        review_id: str,
        *,
        patch: Json | None = None,
        reason: str | None = None,
        request_id: str | None = None,
    ) -> Reply[Review]:
        """Carry out a held request. `patch` edits the proposed memory first, as an update would."""
        payload = without_none(review_id=review_id, patch=patch, reason=reason)
        return self._call(_review.APPROVE, policy_context, payload, request_id)

    @operation
    def reject_review(
        self, policy_context: Context, review_id: str, reason: str, *, request_id: str | None = None
    ) -> Reply[Review]:
        """Discard a held request and its content. Its requester can read the reason."""
        return self._call(_review.REJECT, policy_context, {"review_id": review_id, "reason": reason}, request_id)
