"""How far each subject's erasure has come. Once its work is done, a row holds a keyed hash and numbers."""

from typing import NamedTuple

from sqlalchemy import BigInteger, Index, Table, Text, bindparam, literal_column, null, select, update

from memwarden_adapters.sql.session import Row, Session, Statement, matching, upsert

from ..tables import key, metadata, optional, required

erasures = Table(
    "erasures",
    metadata,
    key("tenant"),
    key("handle"),
    *required(BigInteger, "hidden_at", "blanked_to"),
    *required(Text, "counts"),
    *optional(Text, "work", "scrub"),
    *optional(BigInteger, "due_at"),
    Index("erasures_by_due_time", "due_at"),
    Index("erasures_by_scrub", "scrub"),
)


class Erasure(NamedTuple):
    tenant: str
    handle: str
    """Stands for the subject, also as the target of events and as the `purge_of` of removals."""
    hidden_at: int
    """The audit event that last took the subject's memories out of the catalog."""
    blanked_to: int
    """No event up to this one names the subject."""
    counts: str
    work: str | None
    """JSON, with the subject's id, for whoever has to finish. None once that is done."""
    scrub: str | None
    """Set while a scrub is owed, and changed by whatever needs a later one."""
    due_at: int | None
    """When housekeeping may take the work over."""


_c = erasures.c
_THIS = (_c.tenant == bindparam("of_tenant"), _c.handle == bindparam("of_handle"))
_GET = Statement(select(erasures).where(*matching(erasures, "tenant", "handle")))
_PUT = Statement(upsert(erasures, replacing=[column.name for column in _c if not column.primary_key]))
_DUE = Statement(select(erasures).where(_c.due_at <= bindparam("now")).order_by(_c.due_at))
_POSTPONE = Statement(update(erasures).where(*_THIS, _c.due_at.is_not(None)).values(due_at=bindparam("until")))
_UNSCRUBBED = Statement(select(_c.tenant, _c.handle, _c.scrub).where(_c.scrub > literal_column("''")))
_SCRUBBED = Statement(update(erasures).where(*_THIS, _c.scrub == bindparam("seen")).values(scrub=null()))


def get(session: Session, tenant: str, handle: str) -> Erasure | None:
    row = session.first(_GET, tenant=tenant, handle=handle)
    return Erasure._make(row) if row else None


def put(session: Session, erasure: Erasure) -> None:
    session.run_many(_PUT, [erasure])


def due(session: Session, now: int) -> list[Erasure]:
    return list(map(Erasure._make, session.all(_DUE, now=now)))


def postpone(session: Session, erasure: Erasure, until: int) -> None:
    session.run(_POSTPONE, of_tenant=erasure.tenant, of_handle=erasure.handle, until=until)


def unscrubbed(session: Session) -> list[Row]:
    return session.all(_UNSCRUBBED)


def mark_scrubbed(session: Session, seen: list[Row]) -> None:
    """`seen` is what `unscrubbed` gave before the scrub began."""
    session.run_many(_SCRUBBED, seen)
