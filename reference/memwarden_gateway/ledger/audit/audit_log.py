"""Appends to the tenants' audit chains, and reads them as they are stored."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import bindparam, insert, select

from memwarden.protocol import Json
from memwarden_adapters.sql.session import Row, Session, Statement, matching, upsert

from ..hashing import Hasher
from ..tables import chains, events, tags
from .audit_index import ADD_DECISION, BLOCK, close_block
from .events import GENESIS, Event, Sealed, seal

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

_REMEMBERED_TAGS = 8192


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
