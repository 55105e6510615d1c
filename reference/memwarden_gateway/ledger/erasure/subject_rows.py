"""Finds the ledger's rows that concern one subject."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, Integer, Table, bindparam, func, literal_column, or_, select, tuple_

from memwarden_adapters.sql.session import Row, Session, Statement, among, matching

from ..access.api_keys import api_keys
from ..audit.naming import Name
from ..memories.catalog import Entry
from ..memories.provenance import Stamp
from ..tables import catalog, lineage, tags, task_items, tasks, tombstones, versions
from ..work.reviews import ReviewRow, reviews
from ..work.tasks import Item, TaskRow


class Doomed(NamedTuple):
    """As much of a catalog row as its erasure needs."""

    memory_id: str
    subject_hash: bytes
    backend: str
    partition: str
    handle: str


def _holding_needle(table: Table, *names: str) -> ColumnElement[bool]:
    empty: ColumnElement[str] = literal_column("''")
    return or_(*(func.replace(table.c[name], bindparam("needle"), empty) != table.c[name] for name in names))


_c, _v, _i = catalog.c, versions.c, task_items.c
_THEIRS = matching(catalog, "tenant", "subject_hash")
_LIMIT = bindparam("limit", type_=Integer)
_DOOMED = select(*(_c[name] for name in Doomed._fields))
_OWN = Statement(_DOOMED.where(*_THEIRS))
_BY_ID = Statement(_DOOMED.where(*matching(catalog, "tenant"), among(_c.memory_id, "ids")))
_IDS = Statement(select(_c.memory_id).where(*_THEIRS))
_ALL_IDS = Statement(select(_c.memory_id).where(*matching(catalog, "tenant")))
_DERIVED = Statement(
    select(lineage.c.source_id).where(
        *matching(lineage, "tenant"),
        among(lineage.c.target_id, "ids"),
        lineage.c.relation == literal_column("'derived_from'"),
    )
)
_ENTRIES = Statement(
    select(*(_c[name] for name in Entry._fields))
    .where(*_THEIRS, _c.memory_id > bindparam("after"))
    .order_by(_c.memory_id)
    .limit(_LIMIT)
)
_COPIES = Statement(
    select(_v.backend, _v.partition, _v.handle).where(*matching(versions, "tenant"), among(_v.memory_id, "ids"))
)
_STAMPS = Statement(
    select(*(_v[name] for name in Stamp._fields))
    .where(*_THEIRS, _v.tenant == _c.tenant, _v.memory_id == _c.memory_id, _c.memory_id >= bindparam("after"))
    .where(tuple_(_v.memory_id, _v.version) > tuple_(bindparam("after"), bindparam("version")))
    .order_by(_c.memory_id, _v.version)
    .limit(_LIMIT)
)
_BURIED = Statement(select(tombstones.c.memory_id).where(*matching(tombstones, "tenant", "subject_hash")))
_ITEMS = Statement(
    select(*(_i[name] for name in Item._fields))
    .where(*matching(task_items, "tenant", "subject_hash"))
    .order_by(_i.task_id, _i.place)
)
_TASKS = Statement(
    select(*(tasks.c[name] for name in TaskRow._fields)).where(
        *matching(tasks, "tenant"), _holding_needle(tasks, "context", "result", "error")
    )
)
_REVIEWS = Statement(
    select(reviews).where(*matching(reviews, "tenant"), _holding_needle(reviews, "context", "memory_id", "decided_by"))
)
_KEYS = Statement(
    select(api_keys.c.key_id).where(
        *matching(api_keys, "tenant"), or_(*matching(api_keys, "subject_hash"), *matching(api_keys, "agent"))
    )
)
_TAGGED = Statement(
    select(tags.c.sequence)
    .distinct()
    .where(*matching(tags, "tenant"), among(tags.c.tag, "tags"))
    .where(tags.c.sequence > bindparam("after"), tags.c.sequence <= bindparam("until"))
    .order_by(tags.c.sequence)
    .limit(_LIMIT)
)


def _of(session: Session, statement: Statement, name: Name, **more: object) -> list[Row]:
    return session.all(statement, tenant=name.tenant, subject_hash=name.hash, needle=name.in_json, **more)


def doomed(session: Session, name: Name) -> list[Doomed]:
    """The subject's memories, then all that is derived from them, whoever's it is."""
    found = {row[0]: Doomed._make(row) for row in _of(session, _OWN, name)}
    sources = list(found)
    while derived := {row[0] for row in _of(session, _DERIVED, name, ids=session.listed(sources))} - found.keys():
        rows = sorted(_of(session, _BY_ID, name, ids=session.listed(derived)))
        found |= {row[0]: Doomed._make(row) for row in rows}
        sources = [row[0] for row in rows]
    return list(found.values())


def live_ids(session: Session, name: Name) -> list[str]:
    return [row[0] for row in _of(session, _IDS, name)]


def buried_ids(session: Session, name: Name) -> list[str]:
    return [row[0] for row in _of(session, _BURIED, name)]


def ids_of_tenant(session: Session, tenant: str) -> list[str]:
    return [row[0] for row in session.all(_ALL_IDS, tenant=tenant)]


def entries_after(session: Session, name: Name, after: str, limit: int) -> list[Entry]:
    return list(map(Entry._make, _of(session, _ENTRIES, name, after=after, limit=limit)))


def stamps_after(session: Session, name: Name, after: str, version: int, limit: int) -> list[Stamp]:
    return list(map(Stamp._make, _of(session, _STAMPS, name, after=after, version=version, limit=limit)))


def earlier_copies(session: Session, name: Name, ids: Iterable[str]) -> list[Row]:
    """The backend, partition and handle of each earlier version."""
    return _of(session, _COPIES, name, ids=session.listed(ids))


def import_items(session: Session, name: Name) -> list[Item]:
    """One that has been applied has no handle."""
    return list(map(Item._make, _of(session, _ITEMS, name)))


def tasks_that_may_name(session: Session, name: Name) -> list[TaskRow]:
    return list(map(TaskRow._make, _of(session, _TASKS, name)))


def reviews_that_may_name(session: Session, name: Name) -> list[ReviewRow]:
    return list(map(ReviewRow._make, _of(session, _REVIEWS, name)))


def key_ids(session: Session, name: Name) -> list[str]:
    """The keys that are bound to the subject, also as their agent."""
    return [row[0] for row in _of(session, _KEYS, name, agent=name.subject.id if name.subject.kind == "agent" else "")]


def tagged(session: Session, name: Name, wanted: Iterable[int], after: int, until: int, limit: int) -> list[int]:
    """The events that bear any of the tags."""
    rows = _of(session, _TAGGED, name, tags=session.listed(wanted), after=after, until=until, limit=limit)
    return [row[0] for row in rows]
