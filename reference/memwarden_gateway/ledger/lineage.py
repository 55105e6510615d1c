"""Links between memories."""

from sqlalchemy import bindparam, delete, select

from memwarden.protocol import Link
from memwarden_adapters.sql.session import Session, Statement, matching, upsert

from .tables import lineage

_ADD = Statement(upsert(lineage))
_DERIVED = Statement(
    select(lineage.c.source_id, lineage.c.was_seen)
    .where(*matching(lineage, "tenant", "target_id"), lineage.c.relation == "derived_from")
    .order_by(lineage.c.source_id)
)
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


def derived_from(session: Session, tenant: str, memory_id: str) -> list[tuple[str, bool]]:
    """Each derivative's id, and whether its writer had seen the source."""
    return session.all(_DERIVED, tenant=tenant, target_id=memory_id)


def drop(session: Session, tenant: str, memory_id: str) -> None:
    for statement in _DROP:
        session.run(statement, tenant=tenant, memory_id=memory_id)
