"""Counts a tenant's memories, events and pending reviews."""

from collections import Counter
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from sqlalchemy import BigInteger, and_, bindparam, case, func, literal_column, select

from memwarden_adapters.sql.session import Session, Statement, matching

from ...clock import SECOND
from ..audit.audit_index import BLOCK, decisions, spans
from ..audit.audit_log import head
from ..tables import catalog, events
from ..work.reviews import reviews

DAY = 86_400 * SECOND


class Group(NamedTuple):
    """Memories that are alike in state and labels. A label that was not asked for is empty."""

    size: int
    state: str
    sensitivity: str
    type: str = ""
    scope: str = ""
    retention_policy: str = ""
    source_kind: str = ""
    subject_kind: str = ""
    subject_id: str = ""
    creator: str = ""


_c, _e = catalog.c, events.c
_HAS_LAPSED = and_(_c.state == literal_column("'active'"), _c.expires_at <= bindparam("now", type_=BigInteger))
_STATE = case((_HAS_LAPSED, literal_column("'expired'")), else_=_c.state).label("state_now")
_SPANS = Statement(
    select(spans.c.last_sequence, spans.c.earliest, spans.c.latest).where(
        *matching(spans, "tenant"), spans.c.latest >= bindparam("since")
    )
)
_DAY_NUMBER = (_e.recorded_at // literal_column(str(DAY), BigInteger)).label("day")
_BY_DAY = select(_DAY_NUMBER, func.count()).where(*matching(events, "tenant")).group_by("day")
_EVENTS = Statement(_BY_DAY.where(_e.sequence > bindparam("after"), _e.sequence <= bindparam("until")))
_DENIED = select(decisions.c.sequence).where(
    *matching(decisions, "tenant", "decision"), decisions.c.sequence > bindparam("after")
)
_DENIALS = Statement(_BY_DAY.where(_e.sequence.in_(_DENIED)))
_PENDING = Statement(select(func.count(), func.min(reviews.c.created_at)).where(*matching(reviews, "tenant", "status")))


def memories(session: Session, tenant: str, labels: Collection[str], now: int) -> list[Group]:
    names = tuple(sorted({"sensitivity", *labels}))
    rows = session.all(_grouped(names), tenant=tenant, now=now)
    return [Group(size, state, **dict(zip(names, values, strict=True))) for size, state, *values in rows]


def activity(session: Session, tenant: str, first_day: int) -> tuple[Counter[int], Counter[int]]:
    """The events and the denials of each day since 1970. Days before `first_day` may be counted in part."""
    last = head(session, tenant)[0]
    counts: Counter[int] = Counter()
    ends = [last - last % BLOCK + BLOCK]
    to_read = ends.copy()
    for end, earliest, latest in session.all(_SPANS, tenant=tenant, since=first_day * DAY):
        if end >= ends[0]:
            continue
        ends.append(end)
        # Nearly every block of a long log lies within one day, and need not be read.
        if earliest // DAY == latest // DAY:
            counts[earliest // DAY] += BLOCK
        else:
            to_read.append(end)
    for end in to_read:
        counts.update(dict(session.all(_EVENTS, tenant=tenant, after=end - BLOCK, until=end)))
    return counts, Counter(dict(session.all(_DENIALS, tenant=tenant, decision="deny", after=min(ends) - BLOCK)))


def pending_reviews(session: Session, tenant: str) -> tuple[int, int | None]:
    """How many there are, and when the oldest was made."""
    ((count, oldest),) = session.all(_PENDING, tenant=tenant, status="pending")
    return count, oldest


@cache
def _grouped(names: tuple[str, ...]) -> Statement:
    columns = [_c[name] for name in names]
    # It holds for all, and has SQLite read the rows in the order that they lie in, which is three times as fast.
    in_order = _c.first_sequence >= literal_column("0")
    query = select(func.count(), _STATE, *columns).where(*matching(catalog, "tenant"), in_order)
    return Statement(query.group_by("state_now", *columns))
