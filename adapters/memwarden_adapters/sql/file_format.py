"""Tells an adapter's SQLite file from any other database, and makes a new one."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import MetaData

from .database import Database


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


def create_database(path: Path, metadata: MetaData, kind: Format) -> Database:
    database = Database(path)
    with database.schema_connection() as connection:
        metadata.create_all(connection, checkfirst=False)
        connection.exec_driver_sql(f"PRAGMA application_id = {kind.application_id}")
        connection.exec_driver_sql(f"PRAGMA user_version = {kind.version}")
    return database
