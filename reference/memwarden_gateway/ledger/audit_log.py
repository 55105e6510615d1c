"""Appends to the tenants' audit chains, and finds events in them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import bindparam, exists, insert, select

from memwarden.protocol import AuditEntry, AuditFilters, Subject
from memwarden_adapters.sql.session import Row, Session, Statement, matching, upsert

from .events import GENESIS, Event, Sealed, seal, unseal
from .hashing import Hasher
from .tables import chains, events, tags

_HEAD = Statement(select(chains.c.sequence, chains.c.hash).where(*matching(chains, "tenant")))
_MOVE_HEAD = Statement(upsert(chains, replacing=["sequence", "hash"]))
_ADD_EVENT = Statement(insert(events))
_ADD_TAG = Statement(insert(tags))


class Tag(NamedTuple):
    """A keyed hash by which events are found.

    A memory's tag is indirect on an event that only showed it, and a subject's on one that its agents may not read.
    """

    value: int
    is_direct: bool = True


def head(session: Session, tenant: str) -> tuple[int, bytes]:
    return session.first(_HEAD, tenant=tenant) or (0, GENESIS)


class Appender:
    """Gathers the events of one transaction."""

    def __init__(self, session: Session, hasher: Hasher) -> None:
        self._session = session
        # The events of one transaction mostly share their actors, actions and subjects.
        self._tag = cache(hasher.tag)
        self._heads: dict[str, tuple[int, bytes]] = {}
        self._events: list[Row] = []
        self._tags: list[Row] = []

    def append(self, tenant: str, event: Event) -> tuple[int, Sealed]:
        sequence, previous_hash = self._heads.get(tenant) or head(self._session, tenant)
        sequence += 1
        sealed = seal(event, tenant, sequence, previous_hash)
        self._heads[tenant] = (sequence, sealed.hash)
        self._events.append((tenant, sequence, event.recorded_at, *sealed))
        self._tags += [(tenant, self._tag(*name), sequence, is_direct) for name, is_direct in _names_of(event)]
        return sequence, sealed

    def flush(self) -> None:
        self._session.run_many(_ADD_EVENT, self._events)
        self._session.run_many(_ADD_TAG, self._tags)
        for tenant, (sequence, last_hash) in self._heads.items():
            self._session.run(_MOVE_HEAD, tenant=tenant, sequence=sequence, hash=last_hash)


def _names_of(event: Event) -> Iterator[tuple[tuple[str, ...], bool]]:
    context = event.context
    yield ("request", event.request_id), True
    yield ("actor", context.actor_agent), True
    yield ("action", event.action), True
    yield ("memory", event.target), True
    if context.correlation_id:
        yield ("correlation", context.correlation_id), True
    yield ("subject", context.acting_for_subject.kind, context.acting_for_subject.id), event.is_for_subject
    others = {
        *event.disclosed,
        *(end for link in event.links for end in (link.source_memory_id, link.target_memory_id)),
    }
    written = set(event.written)
    for memory_id in (others | written) - {event.target}:
        yield ("memory", memory_id), memory_id in written


def tags_for(
    hasher: Hasher, filters: AuditFilters, subject: Subject | None, *, as_agent: bool, showings_too: bool
) -> list[Tag]:
    """The most selective comes first, since `find` walks that one."""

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
    session: Session, tenant: str, wanted: Sequence[Tag], *, after: int, until: int, limit: int, newest: bool = False
) -> list[AuditEntry]:
    """Events that bear every tag, oldest first. `newest` takes them from the end of the range."""
    statement = _finder(tuple(tag.is_direct for tag in wanted), newest)
    values = {f"tag_{place}": tag.value for place, tag in enumerate(wanted)}
    rows = session.all(statement, tenant=tenant, after=after, until=until, limit=limit, **values)
    return [unseal(*row) for row in (reversed(rows) if newest else rows)]


@cache
def _finder(directness: tuple[bool, ...], newest: bool) -> Statement:
    query = select(events.c.header, events.c.details).where(*matching(events, "tenant"))
    order = events.c.sequence
    for place, is_direct in enumerate(directness):
        tag = tags.alias(f"tags_{place}")
        conditions = [
            tag.c.tenant == bindparam("tenant"),
            tag.c.tag == bindparam(f"tag_{place}"),
            tag.c.sequence == order,
            *([tag.c.is_direct] if is_direct else []),
        ]
        if place == 0:
            query, order = query.where(*conditions), tag.c.sequence
        else:
            query = query.where(exists().where(*conditions))
    query = query.where(order > bindparam("after"), order <= bindparam("until"))
    return Statement(query.order_by(order.desc() if newest else order).limit(bindparam("limit")))
