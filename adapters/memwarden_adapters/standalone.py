"""What the `file` and `graph` adapters share: the SQL adapter in a database of its own, apart from the ledger's."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Table

from .registry import AdapterUnavailable
from .sql.adapter import SqlAdapter
from .sql.database import Database


class Format(NamedTuple):
    """Both numbers are in the header of the SQLite file."""

    application_id: int
    version: int


def format_of(path: Path) -> Format | None:
    """None for a database that is absent or has no tables yet. The file is not changed."""
    if not path.exists():
        return None
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        query = "SELECT * FROM pragma_application_id, pragma_user_version WHERE EXISTS (SELECT 1 FROM sqlite_master)"
        found = connection.execute(query).fetchone()
    return Format(*found) if found else None


def create_database(path: Path, stored_format: Format, tables: list[Table]) -> Database:
    database = Database(path)
    with database.schema_connection() as connection:
        for table in tables:
            table.create(connection)
        connection.exec_driver_sql(f"PRAGMA application_id = {stored_format.application_id}")
        connection.exec_driver_sql(f"PRAGMA user_version = {stored_format.version}")
    return database


@contextmanager
def explaining_failure(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AdapterUnavailable(f"Cannot use {error.filename or place}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise AdapterUnavailable(f"Cannot open {place}: {error}") from None


class UseMark:
    """An empty file in the data directory, which tells a store that is lost or misnamed from one that is new."""

    def __init__(self, data_dir: Path, adapter: str) -> None:
        self._path = data_dir / f"{adapter}.used"
        self.is_set = self._path.exists()

    def set(self) -> None:
        if not self.is_set:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self.is_set = True

    def require_unset(self, place: Path, flag: str) -> None:
        if self.is_set:
            raise AdapterUnavailable(
                f"Memories have been stored for this data directory, but {place} holds none. "
                f"Check {flag}, or delete {self._path} to go on without them."
            )


class StandaloneSqlAdapter(SqlAdapter):
    async def find_handle(self, partition: str, key: str) -> str | None:
        return key if await self.fetch(partition, [key]) else None

    async def scrub(self) -> bool:
        return await self.database.scrub()

    async def close(self) -> None:
        self.database.close()
