"""Reads a tenant's catalog in the order of creation or of last change, with its tombstones in their places."""

from collections.abc import Collection
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, bindparam, func, select, tuple_

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..tables import catalog, chains, events, tombstones
from .catalog import Entry

# One commit can purge an id and write it anew, so its tombstones come first.
_TOMBSTONES, _ENTRIES = 0, 1


class Position(NamedTuple):
    """A place in the feed. Reading continues after it."""

    sequence: int
    kind: int = _TOMBSTONES
    memory_id: str = ""


class Tombstone(NamedTuple):
    memory_id: str
    sequence: int
    partition: str
    subject_hash: bytes
    is_purge: bool
    """If not, the memory only moved to another partition, session or task."""
    recorded_at: int


def creation_of(entry: Entry) -> Position:
    return Position(entry.first_sequence, _ENTRIES, entry.memory_id)


def last_change_of(row: Entry | Tombstone) -> Position:
    return Position(row.sequence, _ENTRIES if isinstance(row, Entry) else _TOMBSTONES, row.memory_id)


def _in_order(query: Select[*tuple[Any, ...]], table: Table, order: ColumnElement[Any], is_bounded: bool) -> Statement:
    query = query.where(
        *matching(table, "tenant"),
        tuple_(order, table.c.memory_id) > tuple_(bindparam("after", type_=order.type), bindparam("after_id")),
        order <= bindparam("until"),
        *([among(table.c.partition, "partitions")] if is_bounded else []),
    )
    return Statement(query.order_by(order, table.c.memory_id).limit(bindparam("limit")))


@cache
def _entries(order: Literal["first_sequence", "sequence"], is_bounded: bool) -> Statement:
    return _in_order(select(*(catalog.c[name] for name in Entry._fields)), catalog, catalog.c[order], is_bounded)


@cache
def _tombstones(is_bounded: bool) -> Statement:
    when = select(events.c.recorded_at).where(
        events.c.tenant == tombstones.c.tenant, events.c.sequence == tombstones.c.sequence
    )
    query = select(*(tombstones.c[name] for name in Tombstone._fields[:-1]), when.scalar_subquery())
    return _in_order(query, tombstones, tombstones.c.sequence, is_bounded)


_HASH_AT = Statement(select(events.c.hash).where(*matching(events, "tenant", "sequence")))
_TIMES = Statement(
    select(events.c.sequence, events.c.recorded_at).where(
        *matching(events, "tenant"), among(events.c.sequence, "numbers")
    )
)
_SIZES = Statement(
    select(chains.c.tenant, select(func.count()).where(catalog.c.tenant == chains.c.tenant).scalar_subquery())
    .where(chains.c.tenant > bindparam("after"))
    .order_by(chains.c.tenant)
    .limit(bindparam("limit"))
)


class Window(NamedTuple):
    """What one reader may be given: a tenant's partitions, or all of them, up to an audit sequence."""

    tenant: str
    partitions: Collection[str] | None
    until: int

    def created_after(self, session: Session, after: Position, limit: int) -> list[Entry]:
        statement = _entries("first_sequence", self.partitions is not None)
        return list(map(Entry._make, self._rows(session, statement, after.sequence, after.memory_id, limit)))

    def changed_after(self, session: Session, after: Position, limit: int) -> list[Entry | Tombstone]:
        is_bounded, (sequence, kind, memory_id) = self.partitions is not None, after
        buried_after = (sequence, memory_id) if kind == _TOMBSTONES else (sequence + 1, "")
        changed_after = (sequence, "" if kind == _TOMBSTONES else memory_id)
        rows: list[Entry | Tombstone] = [
            *map(Tombstone._make, self._rows(session, _tombstones(is_bounded), *buried_after, limit)),
            *map(Entry._make, self._rows(session, _entries("sequence", is_bounded), *changed_after, limit)),
        ]
        # Ids keep the database's own order, which the next query relies on.
        return sorted(rows, key=lambda row: row.sequence)[:limit]

    def _rows(self, session: Session, statement: Statement, after: int, after_id: str, limit: int) -> list[Any]:
        bound = {} if self.partitions is None else {"partitions": session.listed(self.partitions)}
        return session.all(
            statement, tenant=self.tenant, after=after, after_id=after_id, until=self.until, limit=limit, **bound
        )


def hash_at(session: Session, tenant: str, sequence: int) -> bytes:
    """Stands for the tenant's whole history up to that event."""
    row = session.first(_HASH_AT, tenant=tenant, sequence=sequence)
    return row[0] if row else b""


def times_of(session: Session, tenant: str, entries: Collection[Entry]) -> dict[int, int]:
    """When each entry's last change was recorded, by its sequence."""
    return dict(session.all(_TIMES, tenant=tenant, numbers=session.listed({entry.sequence for entry in entries})))


def tenant_sizes(session: Session, after: str, limit: int) -> list[tuple[str, int]]:
    return session.all(_SIZES, after=after, limit=limit)
