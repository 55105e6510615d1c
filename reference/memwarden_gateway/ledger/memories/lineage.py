"""Links between memories."""

from collections.abc import Iterable

from sqlalchemy import bindparam, delete, select
from sqlalchemy.dialects.postgresql import insert

from memwarden.protocol import Link
from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..tables import lineage

_NEW = insert(lineage)
# A source that any writer of the link has seen stays seen.
_ADD = Statement(
    _NEW.on_conflict_do_update(
        index_elements=lineage.primary_key.columns, set_={"was_seen": lineage.c.was_seen | _NEW.excluded.was_seen}
    )
)
_DERIVED = Statement(
    select(lineage.c.source_id, lineage.c.was_seen)
    .where(*matching(lineage, "tenant", "target_id"), lineage.c.relation == "derived_from")
    .order_by(lineage.c.source_id)
)
_FROM_THESE = select(lineage.c.source_id, lineage.c.target_id).where(
    *matching(lineage, "tenant", "relation"), among(lineage.c.source_id, "ids")
)
_SEEN = Statement(_FROM_THESE.where(lineage.c.was_seen))
_TARGETS = Statement(_FROM_THESE)
_DROP = [
    Statement(delete(lineage).where(*matching(lineage, "tenant"), end == bindparam("memory_id")))
    for end in (lineage.c.source_id, lineage.c.target_id)
]


def add(session: Session, tenant: str, link: Link, sequence: int, was_seen: bool) -> None:
    """`was_seen` says whether the target existed, within reach of the link's writer."""
    session.run(
        _ADD,
        tenant=tenant,
        source_id=link.source_memory_id,
        relation=link.relation,
        target_id=link.target_memory_id,
        sequence=sequence,
        was_seen=was_seen,
    )


def seen_sources(session: Session, tenant: str, ids: Iterable[str]) -> list[tuple[str, str]]:
    """Each derivative, with a source that its writer did not only cite."""
    return session.all(_SEEN, tenant=tenant, relation="derived_from", ids=session.listed(ids))


def add_fold(session: Session, tenant: str, given: str, kept: str, sequence: int) -> None:
    """Notes that an import kept a memory under another id, so that what cites the given one is derived from that."""
    rows = [(given, "folded_into", True)]
    rows += [(derived, "derived_from", was_seen) for derived, was_seen in derived_from(session, tenant, given)]
    session.run_many(_ADD, [(tenant, source, relation, kept, sequence, seen) for source, relation, seen in rows])


def folded_into(session: Session, tenant: str, ids: Iterable[str]) -> list[str]:
    return [row[1] for row in session.all(_TARGETS, tenant=tenant, relation="folded_into", ids=session.listed(ids))]


def derived_from(session: Session, tenant: str, memory_id: str) -> list[tuple[str, bool]]:
    """Each derivative's id, and whether its writer had seen the source."""
    return session.all(_DERIVED, tenant=tenant, target_id=memory_id)


def drop(session: Session, tenant: str, memory_id: str) -> None:
    for statement in _DROP:
        session.run(statement, tenant=tenant, memory_id=memory_id)
