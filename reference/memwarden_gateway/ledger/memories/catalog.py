"""One row per memory, a row per earlier version, and a tombstone per purge."""

from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import BigInteger, bindparam, delete, insert, literal_column, or_, select

from memwarden_adapters.sql.session import Row, Session, Statement, among, matching, upsert

from ..audit.naming import alias_of
from ..tables import catalog, chains, tombstones, versions
from . import marks

State: TypeAlias = Literal["active", "expired", "revoked", "deleted"]
HashColumn: TypeAlias = Literal["statement_hash", "dedupe_hash", "slot_hash"]

_ALWAYS = -(2**62)


class Entry(NamedTuple):
    tenant: str
    memory_id: str
    version: int
    first_sequence: int
    sequence: int
    """The audit event that last changed this row."""
    size: int
    state: State
    """As last set. A lapsed TTL is not written back: see `state_at`."""
    partition: str
    backend: str
    handle: str
    subject_kind: str
    subject_id: str
    scope: str
    type: str
    sensitivity: str
    retention_policy: str
    source_kind: str
    creator: str
    writer: str
    writer_session: str | None
    writer_task: str | None
    bound_to: str | None
    superseded_by: str | None
    created_at: int
    updated_at: int
    stored_at: int
    """When the gateway took this version, whatever times the client gave it."""
    expires_at: int | None
    valid_from: int | None
    valid_to: int | None
    source_priority: int | None
    confidence: float | None
    subject_hash: bytes
    source_hash: bytes
    body_hash: bytes
    statement_hash: bytes
    dedupe_hash: bytes | None
    slot_hash: bytes | None
    value_hash: bytes | None

    def state_at(self, now: int) -> State:
        has_lapsed = self.expires_at is not None and now >= self.expires_at
        return "expired" if has_lapsed and self.state == "active" else self.state

    def is_valid_at(self, now: int) -> bool:
        return (self.valid_from is None or self.valid_from <= now) and (self.valid_to is None or now < self.valid_to)

    @property
    def ends_at(self) -> int | None:
        """When its TTL or its validity runs out, whichever is first."""
        if self.expires_at is None or self.valid_to is None:
            return self.valid_to if self.expires_at is None else self.expires_at
        return min(self.expires_at, self.valid_to)

    @property
    def standing(self) -> tuple[int, str, str, str]:
        """All that decides who may see the memory."""
        return (self.first_sequence, self.state, self.sensitivity, self.partition)


class Conditional(NamedTuple):
    """A served memory that some searches must not see."""

    memory_id: str
    handle: str
    sensitivity: str
    bound_to: str | None
    is_out_of_date: bool


class Copy(NamedTuple):
    """Where one version's content is."""

    backend: str
    partition: str
    handle: str


_c = catalog.c
_ENTRIES = select(*(_c[name] for name in Entry._fields)).where(*matching(catalog, "tenant"))
# Spelled out, because a partial index is used only when its condition stands in the SQL.
_IS_ACTIVE = _c.state == literal_column("'active'")
_ONE = Statement(_ENTRIES.where(*matching(catalog, "memory_id")))
_MANY = Statement(_ENTRIES.where(among(_c.memory_id, "ids")))
_ACTIVE_BY = {
    name: Statement(_ENTRIES.where(_IS_ACTIVE, *matching(catalog, name)))
    for name in ("statement_hash", "dedupe_hash", "slot_hash")
}
_STANDINGS = Statement(
    select(_c.memory_id, _c.first_sequence, _c.state, _c.sensitivity, _c.partition).where(
        *matching(catalog, "tenant"), among(_c.memory_id, "ids")
    )
)
_NOW = bindparam("now", type_=BigInteger)
_IS_OUT_OF_DATE = or_(~_IS_ACTIVE, _c.expires_at <= _NOW, _c.valid_from > _NOW, _c.valid_to <= _NOW)
_CONDITIONAL = Statement(
    select(_c.memory_id, _c.handle, _c.sensitivity, _c.bound_to, _IS_OUT_OF_DATE).where(
        *matching(catalog, "tenant"), among(_c.partition, "partitions"), _c.plain_until <= _NOW
    )
)
_IN_ANY_TENANT = Statement(
    select(_c.tenant).where(_c.tenant.in_(select(chains.c.tenant)), *matching(catalog, "memory_id")).limit(1)
)
_ANY = Statement(select(_c.tenant).limit(1))
_PUT = Statement(upsert(catalog, replacing=[column.name for column in _c if not column.primary_key]))
_ADD = Statement(insert(catalog))
_PLACES = {name: place for place, name in enumerate([*Entry._fields, "plain_until", "first_sequence", "sequence"])}
_IN_TABLE_ORDER = itemgetter(*(_PLACES[column.name] for column in _c))
_DROP = Statement(delete(catalog).where(*matching(catalog, "tenant", "memory_id")))
_KEEP_VERSION = Statement(insert(versions))
_OF_MEMORY = matching(versions, "tenant", "memory_id")
_EARLIER = Statement(select(*(versions.c[name] for name in Copy._fields)).where(*_OF_MEMORY))
_DROP_VERSIONS = Statement(delete(versions).where(*_OF_MEMORY))
_BURY = Statement(upsert(tombstones))
_OF_PURGES = select(tombstones.c.partition).where(*matching(tombstones, "tenant"), tombstones.c.is_purge)
_GRAVES = Statement(_OF_PURGES.where(among(tombstones.c.memory_id, "ids")))
_BURIED_SINCE = Statement(
    _OF_PURGES.where(among(tombstones.c.memory_id, "ids"), tombstones.c.sequence > bindparam("since")).limit(1)
)


def get(session: Session, tenant: str, memory_id: str) -> Entry | None:
    row = session.first(_ONE, tenant=tenant, memory_id=memory_id)
    return Entry._make(row) if row else None


def get_many(session: Session, tenant: str, ids: Iterable[str]) -> dict[str, Entry]:
    return {row[1]: Entry._make(row) for row in session.all(_MANY, tenant=tenant, ids=session.listed(ids))}


def active_by(session: Session, tenant: str, column: HashColumn, value: bytes) -> list[Entry]:
    """The most recently changed comes first."""
    entries = map(Entry._make, session.all(_ACTIVE_BY[column], tenant=tenant, **{column: value}))
    return sorted(entries, key=lambda entry: (entry.sequence, entry.memory_id), reverse=True)


def still_stand(session: Session, tenant: str, entries: Collection[Entry]) -> bool:
    rows = session.all(_STANDINGS, tenant=tenant, ids=session.listed(entry.memory_id for entry in entries))
    return {row[0]: row[1:] for row in rows} == {entry.memory_id: entry.standing for entry in entries}


def conditional(session: Session, tenant: str, partitions: Iterable[str], now: int) -> list[Conditional]:
    rows = session.all(_CONDITIONAL, tenant=tenant, partitions=session.listed(partitions), now=now)
    return list(map(Conditional._make, rows))


def exists_in_any_tenant(session: Session, memory_id: str) -> bool:
    return session.first(_IN_ANY_TENANT, memory_id=memory_id) is not None


def is_empty(session: Session) -> bool:
    return session.first(_ANY) is None


def put(session: Session, entries: Sequence[Entry], sequence: int) -> None:
    new: list[Row] = []
    changed: list[Row] = []
    for entry in entries:
        row = _IN_TABLE_ORDER((*entry, _plain_until(entry), entry.first_sequence or sequence, sequence))
        (changed if entry.first_sequence else new).append(row)
    for statement, rows in ((_ADD, new), (_PUT, changed)):
        if rows:
            session.run_many(statement, rows)


def keep_version(session: Session, entry: Entry) -> None:
    session.run(_KEEP_VERSION, **{column.name: getattr(entry, column.name) for column in versions.c})


def earlier_copies(session: Session, tenant: str, memory_id: str) -> list[Copy]:
    return [Copy._make(row) for row in session.all(_EARLIER, tenant=tenant, memory_id=memory_id)]


def bury(session: Session, entry: Entry, sequence: int) -> None:
    key = {"tenant": entry.tenant, "memory_id": entry.memory_id}
    session.run(_DROP, **key)
    session.run(_DROP_VERSIONS, **key)
    marks.drop(session, entry.tenant, [entry.memory_id])
    leave_tombstone(session, entry, sequence, is_purge=True)


def leave_tombstone(session: Session, entry: Entry, sequence: int, *, is_purge: bool) -> None:
    """Tells those who follow the entry's partition that it is no longer there."""
    row = (entry.tenant, entry.memory_id, sequence, entry.partition, entry.subject_hash, is_purge)
    session.run_many(_BURY, [row])


def any_buried_since(session: Session, tenant: str, ids: Iterable[str], sequence: int) -> bool:
    return session.first(_BURIED_SINCE, tenant=tenant, ids=_or_aliases(session, ids), since=sequence) is not None


def buried_in(session: Session, tenant: str, memory_id: str) -> set[str]:
    """The partitions from which this id has been purged."""
    return {row[0] for row in session.all(_GRAVES, tenant=tenant, ids=_or_aliases(session, [memory_id]))}


def _or_aliases(session: Session, ids: Iterable[str]) -> object:
    """An erasure leaves the tombstone of an id that named its subject under an alias."""
    return session.listed(name for memory_id in ids for name in (memory_id, alias_of(memory_id)))


def _plain_until(entry: Entry) -> int | None:
    """Until when every search of the partition sees the memory. None, the usual case, keeps it out of the index."""
    if entry.state in ("revoked", "deleted"):
        return None
    is_yet_to_start = (entry.valid_from or _ALWAYS) > entry.stored_at
    if entry.state == "expired" or entry.bound_to or entry.sensitivity == "restricted" or is_yet_to_start:
        return _ALWAYS
    return entry.ends_at
