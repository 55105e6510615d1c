"""Walks what the ledger says that the backends hold, over every tenant."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Table, bindparam, select, tuple_, union

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..memories.catalog import Entry
from ..tables import catalog, owed, tombstones, versions


class Kept(NamedTuple):
    """An earlier version."""

    tenant: str
    memory_id: str
    version: int
    backend: str
    partition: str
    handle: str
    body_hash: bytes


def _page(table: Table, names: Iterable[str], *order: str) -> Statement:
    columns = [table.c[name] for name in order]
    is_later = tuple_(*columns) > tuple_(*map(bindparam, order))
    return Statement(select(*(table.c[n] for n in names)).where(is_later).order_by(*columns).limit(bindparam("limit")))


_ENTRIES = _page(catalog, Entry._fields, "tenant", "memory_id")
_KEPT = _page(versions, Kept._fields, "tenant", "memory_id", "version")
_PARTITIONS = [_page(table, ("tenant", "partition"), "tenant", "partition") for table in (catalog, tombstones, owed)]
_KEPT_HANDLE = Statement(select(versions.c.handle).where(*matching(versions, "tenant", "memory_id", "version")))
_IN_PARTITION = ("tenant", "backend", "partition")
_OWED_IN = Statement(select(owed.c.key, owed.c.handle).where(*matching(owed, *_IN_PARTITION)))
_HANDLES_IN = Statement(union(*(select(t.c.handle).where(*matching(t, *_IN_PARTITION)) for t in (catalog, versions))))
_HANDLES_OF = Statement(
    select(catalog.c.handle).where(*matching(catalog, *_IN_PARTITION), among(catalog.c.memory_id, "ids"))
)
_REMOVALS = Statement(select(owed.c.handle).where(*matching(owed, "backend"), owed.c.is_removal))


def entries_after(session: Session, tenant: str, memory_id: str, limit: int) -> list[Entry]:
    return list(map(Entry._make, session.all(_ENTRIES, tenant=tenant, memory_id=memory_id, limit=limit)))


def kept_after(session: Session, tenant: str, memory_id: str, version: int, limit: int) -> list[Kept]:
    return list(map(Kept._make, session.all(_KEPT, tenant=tenant, memory_id=memory_id, version=version, limit=limit)))


def is_still_kept(session: Session, kept: Kept) -> bool:
    row = session.first(_KEPT_HANDLE, tenant=kept.tenant, memory_id=kept.memory_id, version=kept.version)
    return row is not None and row[0] == kept.handle


def partition_after(session: Session, tenant: str, partition: str) -> tuple[str, str] | None:
    """The next tenant and partition that has, had or is about to have a memory."""
    found = (session.first(statement, tenant=tenant, partition=partition, limit=1) for statement in _PARTITIONS)
    return min(((row[0], row[1]) for row in found if row), default=None)


def owed_in(session: Session, tenant: str, backend: str, partition: str) -> list[tuple[str, str | None]]:
    """The key and handle of each intent and removal."""
    return [(key, handle) for key, handle in session.all(_OWED_IN, tenant=tenant, backend=backend, partition=partition)]


def handles_in(session: Session, tenant: str, backend: str, partition: str, ids: list[str] | None = None) -> list[str]:
    """Those of the named memories, or with none, of every memory and version."""
    where = {"tenant": tenant, "backend": backend, "partition": partition}
    if ids is None:
        return [row[0] for row in session.all(_HANDLES_IN, **where)]
    return [row[0] for row in session.all(_HANDLES_OF, ids=session.listed(ids), **where)]


def removals_owed(session: Session, backend: str) -> list[str | None]:
    """Each one's handle, if it is known."""
    return [row[0] for row in session.all(_REMOVALS, backend=backend)]
