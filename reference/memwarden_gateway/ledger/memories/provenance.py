"""Reads who stored each version of a memory, and how memories are linked."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, Literal, NamedTuple, Self

from sqlalchemy import ColumnElement, Table, bindparam, or_, select, union_all

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..tables import catalog, events, lineage, versions
from .catalog import Entry


class Stamp(NamedTuple):
    """One version: who stored it, when, and where its content is."""

    memory_id: str
    version: int
    writer: str
    writer_session: str | None
    writer_task: str | None
    bound_to: str | None
    stored_at: int
    partition: str
    backend: str
    handle: str
    body_hash: bytes

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls._make(getattr(entry, name) for name in cls._fields)


class Criteria(NamedTuple):
    writer: str | None
    source_hash: bytes | None
    run: str | None
    since: int | None
    until: int | None


def _stamps(table: Table) -> Any:
    return select(*(table.c[name] for name in Stamp._fields)).where(*matching(table, "tenant"))


_ALL_STAMPS = Statement(
    union_all(*(_stamps(table).where(among(table.c.memory_id, "ids")) for table in (versions, catalog)))
)
_BEFORE = Statement(
    _stamps(versions)
    .where(*matching(versions, "memory_id"), versions.c.version < bindparam("before"))
    .order_by(versions.c.version.desc())
    .limit(bindparam("limit"))
)
_LINKS = {
    end: Statement(
        select(lineage.c.source_id, lineage.c.relation, lineage.c.target_id).where(
            *matching(lineage, "tenant"), among(lineage.c[end], "ids")
        )
    )
    for end in ("source_id", "target_id")
}
_CHANGED_AT = Statement(
    select(
        catalog.c.memory_id,
        select(events.c.recorded_at)
        .where(events.c.tenant == catalog.c.tenant, events.c.sequence == catalog.c.sequence)
        .scalar_subquery(),
    ).where(*matching(catalog, "tenant"), among(catalog.c.memory_id, "ids"))
)


def stamps_of(session: Session, tenant: str, ids: Iterable[str]) -> dict[str, list[Stamp]]:
    """Every version of each memory, oldest first."""
    found: dict[str, list[Stamp]] = {}
    rows = session.all(_ALL_STAMPS, tenant=tenant, ids=session.listed(ids))
    for stamp in sorted(map(Stamp._make, rows), key=lambda stamp: stamp.version):
        found.setdefault(stamp.memory_id, []).append(stamp)
    return found


def stamps_before(session: Session, tenant: str, memory_id: str, before: int, limit: int) -> list[Stamp]:
    """Earlier versions, newest first."""
    return list(map(Stamp._make, session.all(_BEFORE, tenant=tenant, memory_id=memory_id, before=before, limit=limit)))


def selected(session: Session, tenant: str, criteria: Criteria) -> dict[str, set[int]]:
    """The versions, current or earlier, that meet every criterion which is given."""
    given = {name: value for name, value in criteria._asdict().items() if value is not None}
    found: dict[str, set[int]] = {}
    for memory_id, version in session.all(_selection(tuple(given)), tenant=tenant, **given):
        found.setdefault(memory_id, set()).add(version)
    return found


@cache
def _selection(names: tuple[str, ...]) -> Statement:
    def of(table: Table) -> Any:
        c = table.c
        conditions: dict[str, ColumnElement[bool]] = {
            "writer": c.writer == bindparam("writer"),
            "source_hash": c.source_hash == bindparam("source_hash"),
            "run": or_(c.writer_session == bindparam("run"), c.writer_task == bindparam("run")),
            "since": c.stored_at >= bindparam("since"),
            "until": c.stored_at < bindparam("until"),
        }
        return select(c.memory_id, c.version).where(*matching(table, "tenant"), *(conditions[name] for name in names))

    return Statement(union_all(of(versions), of(catalog)))


def links(session: Session, tenant: str, end: Literal["source_id", "target_id"], ids: Collection[str]) -> list[Any]:
    """The source, relation and target of each link that has one of the ids at that end."""
    return sorted(session.all(_LINKS[end], tenant=tenant, ids=session.listed(ids)))


def changed_at(session: Session, tenant: str, ids: Iterable[str]) -> dict[str, int]:
    return dict(session.all(_CHANGED_AT, tenant=tenant, ids=session.listed(ids)))
