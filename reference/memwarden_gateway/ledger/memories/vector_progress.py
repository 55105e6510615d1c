"""How far through each tenant's changes the indexer has got.

It follows the catalog, so whoever writes a memory without a vector need leave no note. A basis names what a pass
rests on: the model and, for a remote one, the policy.
"""

from typing import NamedTuple

from sqlalchemy import BigInteger, Table, Text, bindparam, delete, func, literal_column, select, tuple_

from memwarden_adapters.sql.session import Session, Statement, matching, upsert

from .. import meta
from ..tables import catalog, chains, key, metadata, required
from . import vectors

_LEASE, _BASIS = "indexing_lease", "indexing_basis"

progress = Table("vector_progress", metadata, key("tenant"), key("basis", Text), *required(BigInteger, "sequence"))


class Changed(NamedTuple):
    sequence: int
    memory_id: str
    lacks_vector: bool


_c, _p = catalog.c, progress.c
_LACKS_VECTOR = vectors.IS_SERVED & vectors.vectors.c.model.is_(None)
_REACHED = func.coalesce(
    select(_p.sequence).where(_p.tenant == chains.c.tenant, *matching(progress, "basis")).scalar_subquery(),
    literal_column("0"),
)
_LAST_CHANGE = select(func.max(_c.sequence)).where(_c.tenant == chains.c.tenant).scalar_subquery()
_BEHIND = Statement(select(chains.c.tenant, _REACHED).where(_LAST_CHANGE > _REACHED))
_OF_TENANT = matching(catalog, "tenant")
_CHANGES = Statement(
    select(_c.sequence, _c.memory_id, _LACKS_VECTOR)
    .select_from(vectors.WITH_VECTORS)
    .where(*_OF_TENANT, tuple_(_c.sequence, _c.memory_id) > tuple_(bindparam("sequence"), bindparam("memory_id")))
    .order_by(_c.sequence, _c.memory_id)
    .limit(bindparam("limit"))
)
_COUNT = Statement(
    select(func.count())
    .select_from(vectors.WITH_VECTORS)
    .where(*_OF_TENANT, _c.sequence > bindparam("after"), _LACKS_VECTOR)
)
_GET = Statement(select(_p.sequence).where(*matching(progress, "tenant", "basis")))
_PUT = Statement(upsert(progress, replacing=["sequence"]))
_FORGET = Statement(delete(progress))


def behind(session: Session, basis: str) -> list[tuple[str, int]]:
    """The tenants with changes to look at, and how far each has been indexed."""
    return session.all(_BEHIND, basis=basis)


def changes(session: Session, tenant: str, model: str, after: tuple[int, str], limit: int) -> list[Changed]:
    rows = session.all(_CHANGES, tenant=tenant, model=model, sequence=after[0], memory_id=after[1], limit=limit)
    return list(map(Changed._make, rows))


def advance(session: Session, tenant: str, basis: str, before: int, after: int) -> bool:
    """False means that the pass has been moved on, or started again, by another process."""
    is_as_seen: bool = (session.first(_GET, tenant=tenant, basis=basis) or [0])[0] == before
    if is_as_seen:
        session.run_many(_PUT, [(tenant, basis, after)])
    return is_as_seen


def start_again(session: Session) -> None:
    session.run(_FORGET)


def count_owed(session: Session) -> int | None:
    """None for a store that has never had a model."""
    if (model := vectors.stored_model(session)) is None:
        return None
    return sum(
        session.all(_COUNT, tenant=tenant, model=model.key, after=reached)[0][0]
        for tenant, reached in behind(session, meta.get(session, _BASIS) or "")
    )


def may_lead(session: Session, owner: str, now: int) -> bool:
    """The lease only keeps processes from doing the same work twice. Nothing is unsafe without it."""
    holder, _, until = (meta.get(session, _LEASE) or " 0").partition(" ")
    return holder == owner or int(until) <= now


def lead(session: Session, owner: str, basis: str, until: int) -> None:
    meta.put(session, _LEASE, f"{owner} {until}")
    meta.put(session, _BASIS, basis)


def resign(session: Session, owner: str) -> None:
    if (lease := meta.get(session, _LEASE)) and lease.startswith(f"{owner} "):
        meta.clear_if(session, _LEASE, lease)
