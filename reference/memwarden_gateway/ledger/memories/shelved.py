"""Reads a partition's catalog rows for ranking, and tells cheaply whether they have changed."""

from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from memwarden_adapters.sql.session import Session, Statement, matching

from ...ids import new_key
from .. import meta
from ..tables import catalog, tombstones
from ..tables import meta as meta_table
from .catalog import Entry


class Stamp(NamedTuple):
    """Differs after any change to a partition's rows."""

    last_change: int
    last_departure: int
    relabelling: str | None


# There is a statement for each number of partitions.
_AT_ONCE = 8
_IN_PARTITION = matching(catalog, "tenant", "partition")
_CHANGED = Statement(
    select(*(catalog.c[name] for name in Entry._fields)).where(
        *_IN_PARTITION, catalog.c.sequence > bindparam("after"), catalog.c.sequence <= bindparam("until")
    )
)
_PAGE_END = Statement(
    select(catalog.c.sequence)
    .where(*_IN_PARTITION, catalog.c.sequence > bindparam("after"))
    .order_by(catalog.c.sequence)
    .limit(1)
    .offset(bindparam("skipped"))
)
_IDS = Statement(select(catalog.c.memory_id).where(*_IN_PARTITION))


def stamps(session: Session, tenant: str, partitions: Sequence[str]) -> dict[str, Stamp]:
    """Leaves out the partitions that hold nothing."""
    if len(partitions) > _AT_ONCE:
        some = (partitions[start : start + _AT_ONCE] for start in range(0, len(partitions), _AT_ONCE))
        return {partition: stamp for each in some for partition, stamp in stamps(session, tenant, each).items()}
    names = {f"partition_{place}": partition for place, partition in enumerate(partitions)}
    ((relabelling, *lasts),) = session.all(_stamps(len(partitions)), tenant=tenant, key=_relabelled(tenant), **names)
    found = zip(partitions, lasts[::2], lasts[1::2], strict=True)
    return {partition: Stamp(change, departure or 0, relabelling) for partition, change, departure in found if change}


def changed(session: Session, tenant: str, partition: str, after: int, until: int, most: int) -> list[Entry]:
    """In the order of their changes. It ends with a whole change, so there may be more than `most`."""
    end = session.first(_PAGE_END, tenant=tenant, partition=partition, after=after, skipped=most)
    until = min(until, end[0]) if end else until
    found = session.all(_CHANGED, tenant=tenant, partition=partition, after=after, until=until)
    return sorted(map(Entry._make, found), key=attrgetter("sequence", "memory_id"))


def ids_in(session: Session, tenant: str, partition: str) -> set[str]:
    return {row[0] for row in session.all(_IDS, tenant=tenant, partition=partition)}


def note_relabelling(session: Session, tenant: str) -> None:
    """For a change to catalog rows that leaves their sequence numbers as they were."""
    meta.put(session, _relabelled(tenant), new_key())


def _relabelled(tenant: str) -> str:
    return f"relabelled:{tenant}"


@cache
def _stamps(partitions: int) -> Statement:
    lasts = [
        select(func.max(table.c.sequence))
        .where(*matching(table, "tenant"), table.c.partition == bindparam(f"partition_{place}"))
        .scalar_subquery()
        for place in range(partitions)
        for table in (catalog, tombstones)
    ]
    relabelling = select(meta_table.c.value).where(meta_table.c.name == bindparam("key")).scalar_subquery()
    return Statement(select(relabelling, *lasts))
