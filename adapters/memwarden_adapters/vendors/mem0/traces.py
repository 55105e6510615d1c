"""What in-process Mem0 keeps beside a memory, and does not delete with it."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from qdrant_client import QdrantClient, models

from ...interface import AdapterUnavailable

_LINKS = "linked_memory_ids"


def entities_of(collection: str) -> str:
    return f"{collection}_entities"


def has_messages(history: Path) -> bool:
    """Mem0 keeps each scope's last messages there, with nothing to tie them to the memories drawn from them."""
    try:
        with _connect(history) as database:
            database.execute("SELECT memory_id FROM history LIMIT 1")
            has_table = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'messages'").fetchone()
            return bool(has_table and database.execute("SELECT 1 FROM messages LIMIT 1").fetchone())
    except sqlite3.Error:
        raise AdapterUnavailable(f"{history} cannot be opened as Mem0's history database.") from None


def delete_history(history: Path, ids: Sequence[str]) -> None:
    with _connect(history) as database, database:
        database.execute(f"DELETE FROM history WHERE memory_id IN ({', '.join('?' * len(ids))})", ids)


def unlink_entities(client: QdrantClient, collection: str, ids: Sequence[str]) -> None:
    """A name goes with the last memory that mentions it."""
    entities = entities_of(collection)
    if not client.collection_exists(entities):
        return
    linked = models.Filter(must=[models.FieldCondition(key=_LINKS, match=models.MatchAny(any=list(ids)))])
    while points := client.scroll(entities, linked, limit=1000)[0]:
        for point in points:
            links = (point.payload or {})[_LINKS]
            if isinstance(links, list) and (rest := [id_ for id_ in links if id_ not in ids]):
                client.set_payload(entities, {_LINKS: rest}, [point.id])
            else:
                client.delete(entities, [point.id])


def vacuum(path: Path) -> None:
    with _connect(path) as database:
        database.execute("VACUUM")


def _connect(path: Path) -> closing[sqlite3.Connection]:
    """Never creates the file."""
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True))
