"""How much work the store is waiting for, over all tenants."""

from sqlalchemy import func, select

from memwarden_adapters.sql.session import Session, Statement

from .. import meta
from ..memories import vector_progress
from ..tables import owed, tasks

_COUNTS = {
    "removals": Statement(select(func.count()).where(owed.c.is_removal)),
    "uncommitted_writes": Statement(select(func.count()).where(~owed.c.is_removal)),
    "tasks": Statement(select(func.count()).where(tasks.c.due_at.is_not(None))),
}


def work_owed(session: Session) -> dict[str, int]:
    counts = {kind: session.all(statement)[0][0] for kind, statement in _COUNTS.items()}
    if (vectors := vector_progress.count_owed(session)) is not None:
        counts["vectors"] = vectors
    return {**counts, "scrubs": int(meta.get(session, meta.SCRUB_OWED) is not None)}
