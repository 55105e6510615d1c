"""The catalog as retention reads it: since when each memory has been as it is."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from memwarden_adapters.sql.session import Session, Statement, matching

from ..tables import catalog, events
from .catalog import State


class Age(NamedTuple):
    memory_id: str
    type: str
    retention_policy: str
    state: State
    expires_at: int | None
    changed_at: int | None
    """The time of the audit event that last changed it. None if that is gone from the log."""


_c = catalog.c
_CHANGED_AT = select(events.c.recorded_at).where(events.c.tenant == _c.tenant, events.c.sequence == _c.sequence)
_AGES = select(*(_c[name] for name in Age._fields[:-1]), _CHANGED_AT.scalar_subquery()).where(
    *matching(catalog, "tenant")
)
_ONE = Statement(_AGES.where(*matching(catalog, "memory_id")))
_PAGE = Statement(_AGES.where(_c.memory_id > bindparam("after")).order_by(_c.memory_id).limit(bindparam("limit")))


def get(session: Session, tenant: str, memory_id: str) -> Age | None:
    row = session.first(_ONE, tenant=tenant, memory_id=memory_id)
    return Age._make(row) if row else None


def page(session: Session, tenant: str, after: str, limit: int) -> list[Age]:
    return list(map(Age._make, session.all(_PAGE, tenant=tenant, after=after, limit=limit)))
