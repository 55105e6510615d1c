"""Finds the audit events that mention any of many memories."""

from collections.abc import Iterable

from sqlalchemy import select

from memwarden.protocol import AuditEntry
from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..hashing import Hasher
from ..tables import events, tags
from .events import unseal

_SEQUENCES = Statement(select(tags.c.sequence).where(*matching(tags, "tenant"), among(tags.c.tag, "tags")))
_EVENTS = Statement(
    select(events.c.header, events.c.details).where(*matching(events, "tenant"), among(events.c.sequence, "sequences"))
)


def sequences(session: Session, tenant: str, hasher: Hasher, ids: Iterable[str]) -> set[int]:
    wanted = session.listed(hasher.tag("memory", memory_id) for memory_id in ids)
    return {row[0] for row in session.all(_SEQUENCES, tenant=tenant, tags=wanted)}


def entries_at(session: Session, tenant: str, places: Iterable[int]) -> list[AuditEntry]:
    return [unseal(*row) for row in session.all(_EVENTS, tenant=tenant, sequences=session.listed(places))]
