"""Appends to the tenants' audit chains, and finds events in them."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, bindparam, exists, func, insert, select

from memwarden.protocol import AuditEntry, AuditFilters, Json, Subject
from memwarden_adapters.sql.session import Row, Session, Statement, matching, upsert

from .audit_index import ADD_DECISION, BLOCK, Period, close_block, decisions, stretches
from .events import GENESIS, Event, Sealed, seal, unseal
from .hashing import Hasher
from .tables import chains, events, tags

_HEAD = Statement(select(chains.c.sequence, chains.c.hash).where(*matching(chains, "tenant")))
_MOVE_HEAD = Statement(upsert(chains, replacing=["sequence", "hash"]))
_ADD_EVENT = Statement(insert(events))
_ADD_TAG = Statement(insert(tags))
_HEADS = Statement(
    select(chains).where(chains.c.tenant > bindparam("after")).order_by(chains.c.tenant).limit(bindparam("limit"))
)
_STORED = Statement(
    select(events.c.sequence, events.c.header, events.c.details, events.c.hash, events.c.recorded_at)
    .where(*matching(events, "tenant"), events.c.sequence > bindparam("after"))
    .order_by(events.c.sequence)
    .limit(bindparam("limit"))
)

NOT_ALLOW = ("deny", "redact", "summarize")
# How far indexes are counted, to learn which is the shortest to walk.
_WORTH_COUNTING = (100, 2_000, 20_000)
_REMEMBERED_TAGS = 8192


class Tag(NamedTuple):
    """A keyed hash by which events are found.

    A memory's tag is indirect on an event that only showed it, and a subject's on one that its agents may not read.
    """

    value: int
    is_direct: bool = True


class Stored(NamedTuple):
    sequence: int
    header: str
    details: str | None
    hash: bytes
    recorded_at: int = 0


def heads(session: Session, after: str, limit: int) -> list[Row]:
    """The tenant, sequence and hash of each chain's last event."""
    return session.all(_HEADS, after=after, limit=limit)


def stored(session: Session, tenant: str, after: int, limit: int) -> list[Stored]:
    return list(map(Stored._make, session.all(_STORED, tenant=tenant, after=after, limit=limit)))


def head(session: Session, tenant: str) -> tuple[int, bytes]:
    return session.first(_HEAD, tenant=tenant) or (0, GENESIS)


class Tagger:
    def __init__(self, hasher: Hasher) -> None:
        self._tag = hasher.tag
        # Unlike the ids of requests, actors, actions, subjects and memories come again and again.
        self._recurring = lru_cache(_REMEMBERED_TAGS)(hasher.tag)

    def rows(self, tenant: str, event: Event, sequence: int) -> list[Row]:
        context, tag = event.context, self._recurring
        subject = context.acting_for_subject
        rows: list[Row] = [
            (tenant, self._tag("request", event.request_id), sequence, True),
            (tenant, tag("actor", context.actor_agent), sequence, True),
            (tenant, tag("action", event.action), sequence, True),
            (tenant, tag("subject", subject.kind, subject.id), sequence, event.is_for_subject),
        ]
        if context.correlation_id:
            rows.append((tenant, self._tag("correlation", context.correlation_id), sequence, True))
        direct = {event.target, *event.written}
        involved = {*direct, *event.disclosed}
        for link in event.links:
            involved |= {link.source_memory_id, link.target_memory_id}
        for memory_id in involved:
            rows.append((tenant, tag("memory", memory_id), sequence, memory_id in direct))
        return rows


class Appender:
    """Gathers the events of one transaction."""

    def __init__(self, session: Session, tagger: Tagger) -> None:
        self._session = session
        self._tagger = tagger
        self._heads: dict[str, tuple[int, bytes]] = {}
        self._events: list[Row] = []
        self._tags: list[Row] = []
        self._decisions: list[Row] = []
        self._full_blocks: list[tuple[str, int]] = []

    def append(self, tenant: str, event: Event) -> tuple[int, Sealed]:
        sequence, previous_hash = self._heads.get(tenant) or head(self._session, tenant)
        sequence += 1
        sealed = seal(event, tenant, sequence, previous_hash)
        self._heads[tenant] = (sequence, sealed.hash)
        self._events.append((tenant, sequence, event.recorded_at, *sealed))
        self._tags += self._tagger.rows(tenant, event, sequence)
        if event.decision.decision != "allow":
            self._decisions.append((tenant, event.decision.decision, sequence))
        if sequence % BLOCK == 0:
            self._full_blocks.append((tenant, sequence))
        return sequence, sealed

    def flush(self) -> None:
        self._session.run_many(_ADD_EVENT, self._events)
        self._session.run_many(_ADD_TAG, self._tags)
        if self._decisions:
            self._session.run_many(ADD_DECISION, self._decisions)
        for tenant, sequence in self._full_blocks:
            close_block(self._session, tenant, sequence)
        for tenant, (sequence, last_hash) in self._heads.items():
            self._session.run(_MOVE_HEAD, tenant=tenant, sequence=sequence, hash=last_hash)


def names_in(header: Json, details: Json) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The names under which a stored event must be found. True marks those that are direct for certain."""
    context, written = details["policy_context"], details.get("written", ())
    yield ("request", details["request_id"]), True
    yield ("actor", context["actor_agent"]), True
    yield ("action", header["action"]), True
    if context.get("correlation_id"):
        yield ("correlation", context["correlation_id"]), True
    yield ("subject", context["acting_for_subject"]["kind"], context["acting_for_subject"]["id"]), False
    for memory_id in (details["target"], *written):
        yield ("memory", memory_id), True
    linked = (link[end] for link in details["links"] for end in ("source_memory_id", "target_memory_id"))
    for memory_id in (*details["disclosed"], *linked):
        yield ("memory", memory_id), False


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
