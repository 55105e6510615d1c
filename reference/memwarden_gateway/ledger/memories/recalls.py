"""How often searches have returned a memory. The audit log's index already knows, so a search pays nothing for it."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, exists, func, select

from memwarden_adapters.sql.session import Session, Statement, matching

from ..hashing import Hasher
from ..tables import events, tags
from .catalog import Entry

MOST_COUNTED = 1000


class Recalls(NamedTuple):
    times: int = 0
    last_at: int | None = None


_shown, _searches = tags.alias("shown"), tags.alias("searches")
_RECENT = (
    select(_shown.c.sequence)
    .where(
        _shown.c.tenant == bindparam("tenant"),
        _shown.c.tag == bindparam("memory"),
        # An id can be purged and used again.
        _shown.c.sequence > bindparam("since"),
        exists().where(
            _searches.c.tenant == bindparam("tenant"),
            _searches.c.tag == bindparam("search"),
            _searches.c.sequence == _shown.c.sequence,
        ),
    )
    .order_by(_shown.c.sequence.desc())
    .limit(bindparam("most"))
    .subquery()
)
_COUNT = Statement(select(func.count(), func.max(_RECENT.c.sequence)))
_TIME = Statement(select(events.c.recorded_at).where(*matching(events, "tenant", "sequence")))


def of(session: Session, hasher: Hasher, entries: Iterable[Entry], most: int = MOST_COUNTED) -> dict[str, Recalls]:
    search, found = hasher.tag("action", "search"), {}
    for entry in entries:
        memory, tenant = hasher.tag("memory", entry.memory_id), entry.tenant
        ((times, last),) = session.all(
            _COUNT, tenant=tenant, memory=memory, search=search, since=entry.first_sequence, most=most
        )
        when = session.first(_TIME, tenant=tenant, sequence=last) if times else None
        found[entry.memory_id] = Recalls(times, when[0] if when else None)
    return found
