"""Links between memories."""

from sqlalchemy import bindparam, delete, select

from memwarden.protocol import Link
from memwarden_adapters.sql.session import Session, Statement, matching, upsert

from .tables import lineage

_ADD = Statement(upsert(lineage))
_DERIVED = Statement(
    select(lineage.c.source_id, lineage.c.only_within)
    .where(*matching(lineage, "tenant", "target_id"), lineage.c.relation == "derived_from")
    .order_by(lineage.c.source_id)
)
_DROP = [
    Statement(delete(lineage).where(*matching(lineage, "tenant"), end == bindparam("memory_id")))
    for end in (lineage.c.source_id, lineage.c.target_id)
]


def add(session: Session, tenant: str, link: Link, sequence: int, only_within: str | None) -> None:
    """`only_within` is for a target that its writer could not see: the link holds only if it is in that partition."""
    session.run(
        _ADD,
        tenant=tenant,
        source_id=link.source_memory_id,
        relation=link.relation,
        target_id=link.target_memory_id,
        sequence=sequence,
        only_within=only_within,
    )


def derived_from(session: Session, tenant: str, memory_id: str, partition: str) -> list[str]:
    rows = session.all(_DERIVED, tenant=tenant, target_id=memory_id)
    return [source for source, only_within in rows if only_within in (None, partition)]


def drop(session: Session, tenant: str, memory_id: str) -> None:
    for statement in _DROP:
        session.run(statement, tenant=tenant, memory_id=memory_id)
