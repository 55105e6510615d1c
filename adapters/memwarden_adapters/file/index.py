"""The search index of a folder: the SQL adapter's tables without the bodies, shared by every process.

A file is always written or removed before the index hears of it, and is indexed only while it exists, under the index's
write lock. So a rebuild can run beside any writer, and neither misses a record nor brings back a removed one.
"""

import asyncio
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Self

from filelock import FileLock
from sqlalchemy import select

from ..interface import Record
from ..registry import AdapterUnavailable
from ..sql import tables
from ..sql.database import Database
from ..sql.session import Session, Statement, matching
from ..standalone import Format, StandaloneSqlAdapter, create_database, format_of
from .encoding import LaterFormat, id_and_text_of
from .folder import Folder

INDEX_FILE = "index.memwarden.db"
FORMAT = Format(application_id=int.from_bytes(b"MWix"), version=1)

_TABLES = [tables.blocks, tables.records, tables.postings]
_BATCH_RECORDS = 2000
_BATCH_CHARACTERS = 4_000_000
_KEYS = select(tables.records.c.key).where(*matching(tables.records, "partition"))
_ALL_KEYS = Statement(_KEYS)
_ONE_KEY = Statement(_KEYS.where(*matching(tables.records, "key")))


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Index(StandaloneSqlAdapter):
    def __init__(self, database: Database, folder: Folder) -> None:
        super().__init__(database)
        self._folder = folder
        self._path = folder.root / INDEX_FILE
        self._inode = self._path.stat().st_ino

    @classmethod
    def load(cls, folder: Folder) -> Self:
        """Makes the index anew if it is unsound, and adds the files that it lacks. Needs a thread with no loop."""
        path = folder.root / INDEX_FILE
        with FileLock(f"{path}.lock", mode=0o600):
            if _is_sound(path):
                database = Database(path)
            else:
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
                database = create_database(path, FORMAT, _TABLES)
            index = cls(database, folder)
            try:
                asyncio.run(index._catch_up())
            except BaseException:
                database.close()
                raise
            return index

    @property
    def is_in_place(self) -> bool:
        """False once the file has been deleted, or another process has replaced it."""
        try:
            return self._path.stat().st_ino == self._inode
        except FileNotFoundError:
            return False

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        def add(session: Session) -> None:
            due = [
                replace(record, body="")
                for record in records
                if not session.first(_ONE_KEY, partition=record.partition, key=record.key)
                and self._folder.path(record.partition, record.key).exists()
            ]
            if due:
                self.stage_add(due)(session)

        async with self.database.transaction():
            await self.database.write(add, heavy=True)
        return [record.key for record in records]

    async def _catch_up(self) -> None:
        """An entry whose file has gone stays, so that a search reports the loss."""

        def unindexed(session: Session) -> list[tuple[str, str]]:
            return sorted(
                (key, partition)
                for partition in self._folder.partitions()
                for key in set(self._folder.keys(partition)).difference(
                    row[0] for row in session.all(_ALL_KEYS, partition=partition)
                )
            )

        batch: list[Record] = []
        characters = 0
        for key, partition in await self.database.read(unindexed):
            if record := self._read(partition, key):
                batch.append(record)
                characters += len(record.text)
            if len(batch) >= _BATCH_RECORDS or characters >= _BATCH_CHARACTERS:
                await self.add(batch)
                batch, characters = [], 0
        if batch:
            await self.add(batch)

    def _read(self, partition: str, key: str) -> Record | None:
        try:
            found = id_and_text_of(self._folder.read(partition, key) or b"")
        except LaterFormat:
            raise AdapterUnavailable(f"{self._folder.path(partition, key)} needs a later Memwarden.") from None
        return Record(partition=partition, key=key, memory_id=found[0], text=found[1], body="") if found else None


def _is_sound(path: Path) -> bool:
    try:
        if format_of(path) != FORMAT:
            return False
        with closing(sqlite3.connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise
