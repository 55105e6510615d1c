"""What was removed while a write waited in a client's queue."""

from sqlalchemy import select

from memwarden_adapters.sql.session import Session, Statement, matching

from ..tables import events, tombstones
from .erasures import erasures

_ERASED_AT = Statement(
    select(events.c.recorded_at).where(
        *matching(erasures, "tenant", "handle"),
        events.c.tenant == erasures.c.tenant,
        events.c.sequence == erasures.c.hidden_at,
    )
)
_PURGED = Statement(
    select(tombstones.c.sequence).where(*matching(tombstones, "tenant", "memory_id"), tombstones.c.is_purge)
)


def was_erased_since(session: Session, tenant: str, handle: str, instant: int) -> bool:
    row = session.first(_ERASED_AT, tenant=tenant, handle=handle)
    return bool(row and row[0] >= instant)


def was_purged(session: Session, tenant: str, memory_id: str) -> bool:
    return bool(session.first(_PURGED, tenant=tenant, memory_id=memory_id))
