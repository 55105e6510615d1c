"""The order of the turns in a conversation: the episodes of one subject and one source."""

from collections.abc import Collection, Iterable
from typing import TypeAlias

from sqlalchemy import bindparam, select

from memwarden_adapters.sql.session import Session, Statement, among, matching

from ..tables import catalog
from .catalog import Entry

# The hashes of the subject and of the source.
Thread: TypeAlias = tuple[bytes, bytes]
# `created_at`, `first_sequence` and the id. Turns sort by it.
Position: TypeAlias = tuple[int, int, str]

_EPISODE = "episodic_event"
_c, _named = catalog.c, catalog.alias("named")
# A list of hashes cannot be bound as one value, so they are taken from the rows of the memories named.
_SOURCES = select(_named.c.source_hash).where(_named.c.tenant == bindparam("tenant"), among(_named.c.memory_id, "ids"))
_TURNS = Statement(
    select(_c.subject_hash, _c.source_hash, _c.created_at, _c.first_sequence, _c.memory_id).where(
        *matching(catalog, "tenant", "type"), among(_c.partition, "partitions"), _c.source_hash.in_(_SOURCES)
    )
)


def thread_of(entry: Entry) -> Thread | None:
    return (entry.subject_hash, entry.source_hash) if entry.type == _EPISODE else None


def position_of(entry: Entry) -> Position:
    return entry.created_at, entry.first_sequence, entry.memory_id


def around(
    session: Session, tenant: str, partitions: Iterable[str], episodes: Collection[Entry]
) -> dict[Thread, list[Position]]:
    """Every turn of the episodes' threads, whatever its state, in order. It is one pass over the partitions."""
    threads: dict[Thread, list[Position]] = {(each.subject_hash, each.source_hash): [] for each in episodes}
    ids = session.listed(episode.memory_id for episode in episodes)
    for row in session.all(_TURNS, tenant=tenant, type=_EPISODE, partitions=session.listed(partitions), ids=ids):
        if (turns := threads.get(row[:2])) is not None:
            turns.append(row[2:])
    for turns in threads.values():
        turns.sort()
    return threads
