"""Legal holds. A row exists only while its hold stands, and a standing hold blocks erasure, so none outlives a name."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Index, Table, Text, bindparam, delete, insert, select

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..hashing import Hasher
from ..tables import key, metadata, optional, required

holds = Table(
    "legal_holds",
    metadata,
    key("tenant"),
    key("hold_id"),
    *required(Text, "covers", "reason", "credential"),
    *optional(Text, "subject_kind", "subject_id", "memory_id"),
    *required(BigInteger, "placed_at"),
    Index("legal_holds_by_cover", "tenant", "covers"),
)


class HoldRow(NamedTuple):
    tenant: str
    hold_id: str
    covers: str
    """From `of_subject` or `of_memory`."""
    reason: str
    credential: str
    subject_kind: Any
    subject_id: str | None
    memory_id: str | None
    placed_at: int


_HOLDS = select(holds).where(*matching(holds, "tenant"))
_GET = Statement(_HOLDS.where(*matching(holds, "hold_id")))
_COVERING = Statement(_HOLDS.where(among(holds.c.covers, "covered")))
_PAGE = Statement(
    _HOLDS.where(holds.c.hold_id > bindparam("after")).order_by(holds.c.hold_id).limit(bindparam("limit"))
)
_ADD = Statement(insert(holds))
_DROP = Statement(delete(holds).where(*matching(holds, "tenant", "hold_id")))


def of_subject(subject_hash: bytes) -> str:
    return subject_hash.hex()


def of_memory(hasher: Hasher, memory_id: str) -> str:
    return hasher.digest("hold", memory_id).hex()


def get(session: Session, tenant: str, hold_id: str) -> HoldRow | None:
    row = session.first(_GET, tenant=tenant, hold_id=hold_id)
    return HoldRow._make(row) if row else None


def covering(session: Session, tenant: str, covered: Iterable[str]) -> list[HoldRow]:
    return sorted(map(HoldRow._make, session.all(_COVERING, tenant=tenant, covered=session.listed(covered))))


def page(session: Session, tenant: str, after: str, limit: int) -> list[HoldRow]:
    return list(map(HoldRow._make, session.all(_PAGE, tenant=tenant, after=after, limit=limit)))


def add(session: Session, hold: HoldRow) -> None:
    session.run_many(_ADD, [hold])


def drop(session: Session, hold: HoldRow) -> None:
    session.run(_DROP, tenant=hold.tenant, hold_id=hold.hold_id)
