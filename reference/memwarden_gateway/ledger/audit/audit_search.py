"""Finds audit events by their tags, decisions and times."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, bindparam, exists, func, select

from memwarden.protocol import AuditEntry, AuditFilters, Json, Subject
from memwarden_adapters.sql.session import Row, Session, Statement, matching

from ..hashing import Hasher
from ..tables import events, tags
from .audit_index import Period, decisions, stretches
from .events import unseal

NOT_ALLOW = ("deny", "redact", "summarize")
# How far indexes are counted, to learn which is the shortest to walk.
_WORTH_COUNTING = (100, 2_000, 20_000)


class Tag(NamedTuple):
    """A keyed hash by which events are found.

    A memory's tag is indirect on an event that only showed it, and a subject's on one that its agents may not read.
    """

    value: int
    is_direct: bool = True


def tags_for(
    hasher: Hasher, filters: AuditFilters, subject: Subject | None, *, as_agent: bool, showings_too: bool
) -> list[Tag]:
    """The likeliest to be selective comes first, since `find` walks that one if all are long."""

    def named(kind: str, value: str | None, *, is_direct: bool = True) -> list[Tag]:
        return [Tag(hasher.tag(kind, value), is_direct)] if value else []

    return [
        *named("request", filters.request_id),
        *named("correlation", filters.correlation_id),
        *named("memory", filters.target_memory_id, is_direct=not showings_too),
        *([Tag(hasher.tag("subject", subject.kind, subject.id), as_agent)] if subject else []),
        *named("actor", filters.actor_id),
        *named("action", filters.action),
    ]


def find(
    session: Session,
    tenant: str,
    wanted: Sequence[Tag],
    *,
    after: int,
    until: int,
    limit: int,
    newest: bool = False,
    decision: str | None = None,
    period: Period | None = None,
) -> list[AuditEntry]:
    """Events that bear every tag, oldest first. `newest` takes them from the end of the range."""
    values: Json = {f"tag_{place}": tag.value for place, tag in enumerate(wanted)}
    values |= {"tenant": tenant, "decision": decision, **(period or Period())._asdict()}
    ranges = stretches(session, tenant, period, after, until) if period else [(after, until)]
    indexes = [_Index(f"tag_{place}", tag.is_direct) for place, tag in enumerate(wanted)]
    if decision in NOT_ALLOW:
        indexes.insert(0, _Index("decision"))
    if len(indexes) > 1:
        indexes = _shortest_first(session, indexes, {**values, "after": ranges[0][0], "until": until})
    statement = _finder(tuple(indexes), newest, only_allowed=decision == "allow", is_timed=period is not None)
    rows: list[Row] = []
    for start, end in reversed(ranges) if newest else ranges:
        rows += session.all(statement, **values | {"after": start, "until": end, "limit": limit - len(rows)})
        if len(rows) == limit:
            break
    return [unseal(*row) for row in (reversed(rows) if newest else rows)]


class _Index(NamedTuple):
    """The events of one tag, or of one decision."""

    parameter: str
    is_direct: bool = False

    def rows(self) -> tuple[FromClause, list[ColumnElement[bool]]]:
        is_tag = self.parameter != "decision"
        table = (tags if is_tag else decisions).alias(f"by_{self.parameter}")
        return table, [
            table.c.tenant == bindparam("tenant"),
            table.c["tag" if is_tag else "decision"] == bindparam(self.parameter),
            *([table.c.is_direct] if self.is_direct else []),
        ]


def _shortest_first(session: Session, indexes: list[_Index], values: Json) -> list[_Index]:
    """Any filter may be the rare one. Counting goes in steps, so that a short index saves counting a long one."""
    for most in _WORTH_COUNTING:
        counts = {index: session.all(_counter(index), most=most, **values)[0][0] for index in indexes}
        if counts[shortest := min(indexes, key=counts.__getitem__)] < most:
            return [shortest, *(index for index in indexes if index != shortest)]
    return indexes


def _in_range(sequence: ColumnElement[int]) -> list[ColumnElement[bool]]:
    return [sequence > bindparam("after"), sequence <= bindparam("until")]


@cache
def _counter(index: _Index) -> Statement:
    table, conditions = index.rows()
    some = select(table.c.sequence).where(*conditions, *_in_range(table.c.sequence)).limit(bindparam("most"))
    return Statement(select(func.count()).select_from(some.subquery()))


@cache
def _finder(indexes: tuple[_Index, ...], newest: bool, *, only_allowed: bool, is_timed: bool) -> Statement:
    query = select(events.c.header, events.c.details).where(*matching(events, "tenant"))
    order: ColumnElement[int] = events.c.sequence
    for place, index in enumerate(indexes):
        table, conditions = index.rows()
        conditions.append(table.c.sequence == order)
        if place == 0:
            query, order = query.where(*conditions), table.c.sequence
        else:
            query = query.where(exists().where(*conditions))
    if only_allowed:
        for other in NOT_ALLOW:
            conditions = [*matching(decisions, "tenant"), decisions.c.decision == other, decisions.c.sequence == order]
            query = query.where(~exists().where(*conditions))
    if is_timed:
        query = query.where(events.c.recorded_at >= bindparam("start"), events.c.recorded_at < bindparam("end"))
    query = query.where(*_in_range(order))
    return Statement(query.order_by(order.desc() if newest else order).limit(bindparam("limit")))
