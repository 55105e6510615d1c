"""Recoveries, and what each did to each memory. Selectors can name people, so only their hashes are kept."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import BigInteger, Index, LargeBinary, Table, Text, bindparam, func, or_, select, update

from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from ..tables import key, metadata, optional, required
from .catalog import State

recoveries = Table(
    "recoveries",
    metadata,
    key("tenant"),
    key("recovery_id"),
    *required(Text, "status", "selected_by"),
    *required(LargeBinary, "selector_hash"),
    *required(BigInteger, "sequence", "started_at"),
)

items = Table(
    "recovery_items",
    metadata,
    key("tenant"),
    key("recovery_id"),
    key("memory_id"),
    *required(Text, "cause", "outcome", "earlier_state"),
    *required(BigInteger, "first_sequence", "sequence"),
    *optional(BigInteger, "first_bad", "last_bad", "good_version"),
    *optional(Text, "reason", "undo"),
    Index("recovery_items_by_memory", "tenant", "memory_id"),
)

PURGED = "purged"
RESTORED = "restored"


class Recovery(NamedTuple):
    tenant: str
    recovery_id: str
    status: str
    selected_by: str
    selector_hash: bytes
    sequence: int
    """The audit event that started it, which says who asked and why."""
    started_at: int


class Item(NamedTuple):
    tenant: str
    recovery_id: str
    memory_id: str
    cause: str
    outcome: str
    earlier_state: State
    first_sequence: int
    """Tells the memory from a later one with the same id."""
    sequence: int
    """That of the catalog row as the recovery left it. Any later change moves the row's on."""
    first_bad: int | None
    last_bad: int | None
    good_version: int | None
    reason: str | None = None
    undo: str | None = None
    """`RESTORED`, or why the change could not be taken back. None while the recovery stands by it."""

    @property
    def is_in_force(self) -> bool:
        return self.outcome != "skipped" and self.undo is None

    @property
    def is_hiding(self) -> bool:
        return self.outcome == "quarantined" and self.undo is None


_r, _i = recoveries.c, items.c
_RECOVERIES = select(recoveries).where(*matching(recoveries, "tenant"))
_ONE = Statement(_RECOVERIES.where(*matching(recoveries, "recovery_id")))
_UNFINISHED = Statement(_RECOVERIES.where(*matching(recoveries, "selector_hash"), _r.status == "applying").limit(1))
_NEWEST = Statement(
    _RECOVERIES.where(_r.sequence < bindparam("before")).order_by(_r.sequence.desc()).limit(bindparam("limit"))
)
_PUT = Statement(upsert(recoveries, replacing=["status"]))
_ITEMS = select(items).where(*matching(items, "tenant"))
_OF_RECOVERY = Statement(_ITEMS.where(*matching(items, "recovery_id")))
_OF_MEMORIES = Statement(_ITEMS.where(among(_i.memory_id, "ids")).order_by(_i.memory_id, _i.recovery_id))
_COUNTS = Statement(
    select(_i.outcome, func.count()).where(*matching(items, "tenant", "recovery_id")).group_by(_i.outcome)
)
_PUT_ITEM = Statement(upsert(items, replacing=[column.name for column in _i if not column.primary_key]))
_FORGET = Statement(
    update(items)
    .where(_i.tenant == bindparam("of_tenant"), among(_i.memory_id, "ids"), or_(_i.undo.is_(None), _i.undo != RESTORED))
    .values(undo=bindparam("why"))
)


def get(session: Session, tenant: str, recovery_id: str) -> Recovery | None:
    row = session.first(_ONE, tenant=tenant, recovery_id=recovery_id)
    return Recovery._make(row) if row else None


def unfinished(session: Session, tenant: str, selector_hash: bytes) -> Recovery | None:
    row = session.first(_UNFINISHED, tenant=tenant, selector_hash=selector_hash)
    return Recovery._make(row) if row else None


def newest(session: Session, tenant: str, before: int, limit: int) -> list[Recovery]:
    return list(map(Recovery._make, session.all(_NEWEST, tenant=tenant, before=before, limit=limit)))


def put(session: Session, recovery: Recovery) -> None:
    session.run_many(_PUT, [recovery])


def items_of(session: Session, tenant: str, recovery_id: str) -> list[Item]:
    return list(map(Item._make, session.all(_OF_RECOVERY, tenant=tenant, recovery_id=recovery_id)))


def items_about(session: Session, tenant: str, ids: Iterable[str]) -> list[Item]:
    return list(map(Item._make, session.all(_OF_MEMORIES, tenant=tenant, ids=session.listed(ids))))


def counts(session: Session, tenant: str, recovery_id: str) -> dict[str, int]:
    return dict(session.all(_COUNTS, tenant=tenant, recovery_id=recovery_id))


def put_items(session: Session, changed: Iterable[Item]) -> None:
    session.run_many(_PUT_ITEM, changed)


def forget(session: Session, tenant: str, memory_ids: Iterable[str]) -> None:
    """For a purge. Like a tombstone, an item keeps the id, so that an undo can name what it could not restore."""
    session.run(_FORGET, of_tenant=tenant, ids=session.listed(memory_ids), why=PURGED)
