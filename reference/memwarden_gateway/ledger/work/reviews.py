"""Held requests, and the memories that each pending one is tied to. Their content is in the holding store."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Index, LargeBinary, Table, Text, bindparam, delete, insert, or_, select

from memwarden_adapters.sql.session import Session, Statement, matching, upsert

from ..tables import key, metadata, optional, required

reviews = Table(
    "reviews",
    metadata,
    key("tenant"),
    key("review_id"),
    *required(Text, "status", "operation", "memory_id", "cause", "request_id", "credential", "role"),
    *required(Text, "bindings", "context"),
    *required(BigInteger, "sequence", "created_at"),
    *required(LargeBinary, "subject_hash", "acting_hash", "base_hash"),
    *optional(LargeBinary, "request_hash", "retry_key_hash", "retry_body_hash"),
    *optional(Text, "reason", "effective_at", "handle", "decided_by", "decision_reason"),
    *optional(BigInteger, "decided_at"),
    Index("reviews_by_status", "tenant", "status", "sequence"),
    Index("reviews_by_request", "tenant", "request_hash"),
)
ties = Table(
    "review_ties",
    metadata,
    key("tenant"),
    key("memory_hash", LargeBinary),
    key("review_id"),
    Index("review_ties_by_review", "tenant", "review_id"),
)


class ReviewRow(NamedTuple):
    tenant: str
    review_id: str
    status: Any
    operation: Any
    memory_id: str
    cause: str
    request_id: str
    credential: str
    role: Any
    bindings: str
    context: str
    sequence: int
    created_at: int
    subject_hash: bytes
    acting_hash: bytes
    base_hash: bytes
    """Stands for the stored memories that the request would change, as they were when it was made."""
    request_hash: bytes | None
    retry_key_hash: bytes | None
    retry_body_hash: bytes | None
    reason: str | None
    effective_at: str | None
    handle: str | None
    decided_by: str | None = None
    decision_reason: str | None = None
    decided_at: int | None = None

    def closed(self, status: str, now: int, by: str | None = None, reason: str | None = None) -> "ReviewRow":
        """Without its content, or any hash of that."""
        blank = self._replace(handle=None, request_hash=None, retry_key_hash=None, retry_body_hash=None)
        return blank._replace(status=status, decided_at=now, decided_by=by, decision_reason=reason)


_c = reviews.c
_ROWS = select(reviews).where(*matching(reviews, "tenant"))
_GET = Statement(_ROWS.where(*matching(reviews, "review_id")))
_SAME_REQUEST = Statement(_ROWS.where(*matching(reviews, "request_hash")))
_PAGE = Statement(
    _ROWS.where(*matching(reviews, "status"), _c.sequence > bindparam("after"))
    .order_by(_c.sequence)
    .limit(bindparam("limit"))
)
_TIED_TO = Statement(
    _ROWS.where(
        _c.review_id.in_(select(ties.c.review_id).where(*matching(ties, "tenant", "memory_hash"))),
    )
)
_OF_SUBJECT = Statement(
    _ROWS.where(or_(_c.subject_hash == bindparam("subject"), _c.acting_hash == bindparam("subject"))).order_by(
        _c.sequence
    )
)
_PUT = Statement(upsert(reviews, replacing=[column.name for column in _c if not column.primary_key]))
_DROP = Statement(delete(reviews).where(*matching(reviews, "tenant", "review_id")))
_TIE = Statement(insert(ties))
_UNTIE = Statement(delete(ties).where(*matching(ties, "tenant", "review_id")))


def _rows(session: Session, statement: Statement, **parameters: Any) -> list[ReviewRow]:
    return list(map(ReviewRow._make, session.all(statement, **parameters)))


def get(session: Session, tenant: str, review_id: str) -> ReviewRow | None:
    return next(iter(_rows(session, _GET, tenant=tenant, review_id=review_id)), None)


def same_request(session: Session, tenant: str, request_hash: bytes) -> ReviewRow | None:
    return next(iter(_rows(session, _SAME_REQUEST, tenant=tenant, request_hash=request_hash)), None)


def page(session: Session, tenant: str, status: str, after: int, limit: int) -> list[ReviewRow]:
    return _rows(session, _PAGE, tenant=tenant, status=status, after=after, limit=limit)


def tied_to(session: Session, tenant: str, memory_hash: bytes) -> list[ReviewRow]:
    return _rows(session, _TIED_TO, tenant=tenant, memory_hash=memory_hash)


def of_subject(session: Session, tenant: str, subject_hash: bytes) -> list[ReviewRow]:
    """Those about the subject, or made for them."""
    return _rows(session, _OF_SUBJECT, tenant=tenant, subject=subject_hash)


def add(session: Session, review: ReviewRow, tied: Iterable[bytes]) -> None:
    session.run(_PUT, **review._asdict())
    session.run_many(_TIE, [(review.tenant, memory_hash, review.review_id) for memory_hash in set(tied)])


def close(session: Session, review: ReviewRow) -> None:
    session.run(_PUT, **review._asdict())
    session.run(_UNTIE, tenant=review.tenant, review_id=review.review_id)


def drop(session: Session, review: ReviewRow) -> None:
    session.run(_DROP, tenant=review.tenant, review_id=review.review_id)
