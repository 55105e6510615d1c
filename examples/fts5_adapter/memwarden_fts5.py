"""An example adapter: records in a SQLite file, ranked by SQLite's own full-text search."""

import asyncio
import json
import re
import sqlite3
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from memwarden_adapters import Adapter, AdapterContext, Description, Hit, Page, Record, SearchRequest, Stored

FORMAT = 1
TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY, partition TEXT, key TEXT, memory_id TEXT, text TEXT, body TEXT, UNIQUE (partition, key)
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content=records, content_rowid=id, tokenize=porter);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON records
    BEGIN INSERT INTO words (rowid, text) VALUES (new.id, new.text); END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON records
    BEGIN INSERT INTO words (words, rowid, text) VALUES ('delete', old.id, old.text); END;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# A list travels as one JSON parameter, so no batch is too long for a statement.
LIST = "(SELECT value FROM json_each(?))"


class Fts5Adapter(Adapter):
    """A record's handle is its key."""

    def __init__(self, path: Path) -> None:
        # The gateway's event loop must not wait for a disk, so one thread does all the work, a call at a time.
        self._thread = ThreadPoolExecutor(1)
        self._database = sqlite3.connect(path, check_same_thread=False)
        (found,) = self._database.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise ValueError(f"{path} was written by a later release.")
        self._database.executescript(TABLES)

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        return cls(context.data_dir / "fts5.db")

    def describe(self) -> Description:
        return Description(backend_kind="sqlite_fts5")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        rows = [(record.partition, record.key, record.memory_id, record.text, record.body) for record in records]
        await self._run("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?)", *rows)
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        statement = f"SELECT key, body FROM records WHERE partition = ? AND key IN {LIST}"
        return dict(await self._run(statement, (partition, json.dumps(list(handles)))))

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        statement = f"DELETE FROM records WHERE partition = ? AND key IN {LIST}"
        await self._run(statement, (partition, json.dumps(list(handles))))

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        # Quoted, so that no word is read as an operator.
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", request.query)) or '""'
        statement = f"""
            SELECT key, memory_id, -bm25(words) AS score FROM words JOIN records ON id = words.rowid
            WHERE words MATCH ? AND partition IN {LIST} AND key NOT IN {LIST} ORDER BY score DESC, id DESC LIMIT ?
        """
        partitions, hidden = json.dumps(list(request.partitions)), json.dumps(list(request.hidden))
        rows = await self._run(statement, (query, partitions, hidden, request.limit))
        return [Hit(handle=key, memory_id=memory_id, score=score) for key, memory_id, score in rows]

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        statement = "SELECT key, body FROM records WHERE partition = ? AND key > ? ORDER BY key LIMIT ?"
        rows = await self._run(statement, (partition, cursor or "", limit))
        records = [Stored(handle=key, key=key, body=body) for key, body in rows]
        return Page(records=records, cursor=records[-1].key if len(records) == limit else None)

    async def scrub(self) -> bool:
        # A deleted row's words stay in the index until it is rebuilt, and its bytes in the file until a vacuum.
        await self._run("INSERT INTO words (words) VALUES (?)", ("rebuild",))
        await self._run("VACUUM", ())
        return True

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._database.close))
        self._thread.shutdown()

    async def _run(self, statement: str, *parameter_rows: Sequence[object]) -> list[Any]:
        """Runs the statement once for each row of parameters, in one transaction."""

        def run() -> list[Any]:
            with self._database:
                return [row for parameters in parameter_rows for row in self._database.execute(statement, parameters)]

        return await asyncio.wrap_future(self._thread.submit(run))
