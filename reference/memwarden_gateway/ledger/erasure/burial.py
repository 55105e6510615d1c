"""Takes many memories, and a subject's id, out of the ledger's tables with bulk statements."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Table, bindparam, case, delete, literal_column, null, or_, select, union, update

from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from ..access import api_keys
from ..audit.naming import Name, alias_of
from ..memories import marks, quarantine, shelved, vectors
from ..tables import catalog, lineage, tombstones, versions
from ..tables import retries as retry_keys
from ..work import retries
from .subject_rows import Doomed

_WRITER_COLUMNS = {
    "agent": ("creator", "writer"),
    "session": ("writer_session", "bound_to"),
    "task": ("writer_task", "bound_to"),
}


def _of_tenant(table: Table) -> Any:
    return table.c.tenant == bindparam("of_tenant")


_BURY = Statement(upsert(tombstones))
_DROP = [
    Statement(delete(column.table).where(_of_tenant(column.table), among(column, "ids")))
    for column in (catalog.c.memory_id, versions.c.memory_id, lineage.c.source_id, lineage.c.target_id)
]
_TAKE_TOMBSTONES = Statement(
    delete(tombstones).where(_of_tenant(tombstones), among(tombstones.c.memory_id, "ids")).returning(tombstones)
)
_RENAME = [
    Statement(
        update(table)
        .values(memory_id=bindparam("alias"), **more)
        .where(_of_tenant(table), table.c.memory_id == bindparam("id"))
    )
    for table, more in ((retry_keys, {"body_hash": null()}), (quarantine.items, {}))
]
# An import's answer lists the ids that memories were folded into. Without its hash it is never given again.
_FORGET_IMPORTS = Statement(
    update(retry_keys)
    .where(_of_tenant(retry_keys), retry_keys.c.memory_id == bindparam("any"), retry_keys.c.body_hash.is_(None))
    .values(resolution=literal_column("'{}'"))
)
_BIND_KEYS = Statement(
    update(api_keys.api_keys)
    .where(_of_tenant(api_keys.api_keys), among(api_keys.api_keys.c.key_id, "ids"))
    .values(subject_hash=bindparam("erased"))
)


def bury(session: Session, tenant: str, doomed: Sequence[Doomed], sequence: int) -> None:
    ids = [each.memory_id for each in doomed]
    listed = session.listed(ids)
    for statement in _DROP:
        session.run(statement, of_tenant=tenant, ids=listed)
    session.run_many(_BURY, [(tenant, d.memory_id, sequence, d.partition, d.subject_hash, True) for d in doomed])
    vectors.drop(session, tenant, ids)
    marks.drop(session, tenant, ids)
    retries.blank(session, tenant, *ids)
    quarantine.forget(session, tenant, ids)


def replace_with_aliases(session: Session, tenant: str, ids: Collection[str]) -> None:
    """For the ids of purged memories, which outlive them."""
    if ids:
        aliases = {memory_id: alias_of(memory_id) for memory_id in ids}
        graves = session.all(_TAKE_TOMBSTONES, of_tenant=tenant, ids=session.listed(ids))
        session.run_many(_BURY, [(tenant, aliases[memory_id], *rest) for _, memory_id, *rest in graves])
        for statement in _RENAME:
            session.run_many(statement, [(alias, tenant, memory_id) for memory_id, alias in aliases.items()])
        session.run(_FORGET_IMPORTS, of_tenant=tenant, any=retries.ANY_IMPORT)


def erase_keys(session: Session, name: Name, key_ids: Iterable[str], now: int) -> None:
    # A key that is bound to an erased agent ends like one that is bound to an erased subject.
    session.run(_BIND_KEYS, of_tenant=name.tenant, ids=session.listed(key_ids), erased=name.hash)
    api_keys.erase_subject(session, name.tenant, name.hash, now)


def written_by(session: Session, name: Name) -> list[str]:
    """The memories that record the subject as their agent, session or task."""
    if name.subject.kind not in _WRITER_COLUMNS:
        return []
    rows = session.all(_written_by(name.subject.kind), tenant=name.tenant, **_as_writer("old", name, name.subject.id))
    return [row[0] for row in rows]


def replace_writer(session: Session, name: Name, ids: Iterable[str], stand_in: str) -> None:
    values = _as_writer("old", name, name.subject.id) | _as_writer("new", name, stand_in)
    listed = session.listed(ids)
    for statement in _replacing_writer(name.subject.kind):
        session.run(statement, of_tenant=name.tenant, ids=listed, **values)
    shelved.note_relabelling(session, name.tenant)


def _as_writer(prefix: str, name: Name, value: str) -> dict[str, str]:
    kind = name.subject.kind
    return {f"{prefix}_{each}": f"{kind}:{value}" if each == "bound_to" else value for each in _WRITER_COLUMNS[kind]}


def _writer_columns(table: Table, kind: str) -> list[Any]:
    return [table.c[name] for name in _WRITER_COLUMNS[kind] if name in table.c]


@cache
def _written_by(kind: str) -> Statement:
    def of(table: Table) -> Any:
        is_theirs = or_(*(each == bindparam(f"old_{each.name}") for each in _writer_columns(table, kind)))
        return select(table.c.memory_id).where(*matching(table, "tenant"), is_theirs)

    return Statement(union(of(catalog), of(versions)))


@cache
def _replacing_writer(kind: str) -> list[Statement]:
    def of(table: Table) -> Statement:
        values = {
            each: case((each == bindparam(f"old_{each.name}"), bindparam(f"new_{each.name}")), else_=each)
            for each in _writer_columns(table, kind)
        }
        return Statement(update(table).where(_of_tenant(table), among(table.c.memory_id, "ids")).values(values))

    return [of(catalog), of(versions)]
