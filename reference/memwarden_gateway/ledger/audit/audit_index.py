"""Finds events by decision and by time, at almost no cost to a request that is allowed.

Only a decision other than `allow` gets a row. Times are summed up once per block of events, as the earliest and the
latest, which stays right however far out of order they are.
"""

from typing import NamedTuple

from sqlalchemy import BigInteger, Table, bindparam, func, insert, select

from memwarden_adapters.sql.session import Session, Statement, matching

from ..tables import events, key, metadata, required

BLOCK = 256
"""Part of the stored format."""

decisions = Table("audit_decisions", metadata, key("tenant"), key("decision"), key("sequence", BigInteger))
spans = Table(
    "audit_spans",
    metadata,
    key("tenant"),
    key("last_sequence", BigInteger),
    *required(BigInteger, "earliest", "latest"),
)

ADD_DECISION = Statement(insert(decisions))
_ADD_SPAN = Statement(insert(spans))
_TIMES = Statement(
    select(func.min(events.c.recorded_at), func.max(events.c.recorded_at)).where(
        *matching(events, "tenant"), events.c.sequence > bindparam("after"), events.c.sequence <= bindparam("until")
    )
)
_OVERLAPPING = Statement(
    select(spans.c.last_sequence)
    .where(
        *matching(spans, "tenant"),
        spans.c.last_sequence > bindparam("after"),
        spans.c.latest >= bindparam("start"),
        spans.c.earliest < bindparam("end"),
    )
    .order_by(spans.c.last_sequence)
)


class Period(NamedTuple):
    """From `start` up to, but not at, `end`."""

    start: int = -(2**62)
    end: int = 2**62


def close_block(session: Session, tenant: str, last_sequence: int) -> None:
    (times,) = session.all(_TIMES, tenant=tenant, after=last_sequence - BLOCK, until=last_sequence)
    session.run_many(_ADD_SPAN, [(tenant, last_sequence, *times)])


def stretches(session: Session, tenant: str, period: Period, after: int, until: int) -> list[tuple[int, int]]:
    """The parts of a range of sequence numbers that may hold events of the period, each as `after` and `until`."""
    ends = [end for (end,) in session.all(_OVERLAPPING, tenant=tenant, after=after, **period._asdict())]
    # The last block may not be closed yet.
    last = until - until % BLOCK + BLOCK
    found: list[tuple[int, int]] = []
    for end in [*(end for end in ends if end < last), last]:
        start = found.pop()[0] if found and found[-1][1] == end - BLOCK else max(end - BLOCK, after)
        found.append((start, min(end, until)))
    return found
