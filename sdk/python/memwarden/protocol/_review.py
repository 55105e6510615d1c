"""Requests that are held for a person's decision."""

from typing import Any, Literal, TypeAlias

from ._endpoint import PRIVILEGED, WRITERS, Endpoint
from ._envelope import ErrorObject
from ._memory import Memory, Subject
from ._wire import Json, Omittable, Positive, Text, Timestamp, WireModel

HeldOperation: TypeAlias = Literal["write", "update", "expire", "revoke", "delete", "purge"]
ReviewStatus: TypeAlias = Literal["pending", "approved", "rejected", "withdrawn"]


class Review(WireModel):
    review_id: Text
    status: ReviewStatus
    operation: HeldOperation
    memory_id: Text
    cause: Text
    request_id: Text
    requested_by: Text
    acting_for: Subject
    created_at: Timestamp
    reason: Omittable[str] = None
    proposed: Omittable[Memory] = None
    screened: Omittable[Json] = None
    decided_at: Omittable[Timestamp] = None
    decided_by: Omittable[Text] = None
    decision_reason: Omittable[Text] = None


class FieldChange(WireModel):
    """`before` is absent for a field that is added, and `after` for one that is removed."""

    field: Text
    before: Any = None
    after: Any = None


class ReviewDetail(WireModel):
    review: Review
    current: Omittable[Memory] = None
    changes: Omittable[list[FieldChange]] = None
    also_affects: Omittable[list[Text]] = None
    obstacle: Omittable[ErrorObject] = None


class ReviewSubmission(WireModel):
    operation: HeldOperation
    payload: Json


class ReviewQuery(WireModel):
    status: Omittable[ReviewStatus] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None


class ReviewPage(WireModel):
    reviews: list[Review]
    next_token: Omittable[str] = None


class ReviewLookup(WireModel):
    review_id: Text


class Approval(ReviewLookup):
    patch: Omittable[Json] = None
    reason: Omittable[Text] = None


class Rejection(ReviewLookup):
    reason: Text


_ONE = {"review_id": "rev_1"}

SUBMIT = Endpoint(
    "ext/review/submit",
    "write",
    ReviewSubmission,
    Review,
    "Have a person decide on a write, update or ending",
    roles=WRITERS,
    example={"operation": "delete", "payload": {"memory_id": "mem_1"}},
)
LIST = Endpoint(
    "ext/review/list", "read", ReviewQuery, ReviewPage, "List held requests, oldest first", roles=PRIVILEGED
)
GET = Endpoint(
    "ext/review/get", "read", ReviewLookup, ReviewDetail, "Show what a request would do", roles=WRITERS, example=_ONE
)
APPROVE = Endpoint(
    "ext/review/approve", "update", Approval, Review, "Carry out a held request", roles=PRIVILEGED, example=_ONE
)
REJECT = Endpoint(
    "ext/review/reject",
    "update",
    Rejection,
    Review,
    "Discard a held request",
    roles=PRIVILEGED,
    example={**_ONE, "reason": "Not what the user said"},
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (SUBMIT, LIST, GET, APPROVE, REJECT)
