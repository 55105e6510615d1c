"""Links between memories."""

from collections.abc import Iterable

from sqlalchemy import bindparam, delete, select, true, update

from memwarden.protocol import Link
from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from .tables import lineage

_ADD = Statement(upsert(lineage))
_DERIVED = Statement(
    select(lineage.c.source_id, lineage.c.was_seen)
    .where(*matching(lineage, "tenant", "target_id"), lineage.c.relation == "derived_from")
    .order_by(lineage.c.source_id)
)
_MARK_SEEN = Statement(
    update(lineage)
    .where(lineage.c.tenant == bindparam("of_tenant"), among(lineage.c.target_id, "ids"), ~lineage.c.was_seen)
    .values(was_seen=true())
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


def mark_seen(session: Session, tenant: str, targets: Iterable[str]) -> None:
    session.run(_MARK_SEEN, of_tenant=tenant, ids=session.listed(targets))


def derived_from(session: Session, tenant: str, memory_id: str) -> list[tuple[str, bool]]:
    """Each derivative's id, and whether its writer had seen the source."""
    return session.all(_DERIVED, tenant=tenant, target_id=memory_id)


def drop(session: Session, tenant: str, memory_id: str) -> None:
    for statement in _DROP:
        session.run(statement, tenant=tenant, memory_id=memory_id)
