"""Brings a store up to this release's format. The Alembic revision is the format's version."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from memwarden_adapters.sql import tables as content_tables
from memwarden_adapters.sql.base import SqlDatabase

from .. import tables

_FOLDER = Path(__file__).parent
_VERSION_TABLE = "alembic_version"
# A new store has these too, on its way through the migrations.
_PASSING_NAMES = ("content_blocks", "content_postings", "content_records_with_terms")
_OUR_NAMES = {*tables.metadata.tables, *content_tables.metadata.tables, *_PASSING_NAMES, _VERSION_TABLE}


class UnknownFormat(Exception):
    pass


def revisions() -> list[str]:
    """Oldest first. They are read from the files' names, so that a store that is up to date needs no Alembic."""
    return sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*_*.py"))


def migrate(database: SqlDatabase) -> None:
    known = revisions()
    with database.schema_connection() as connection:
        present = set(inspect(connection).get_table_names())
        if tables.chains.name not in present and (taken := present & _OUR_NAMES):
            raise UnknownFormat(f"it holds another program's tables, whose names we need: {', '.join(sorted(taken))}")
        current = None
        if _VERSION_TABLE in present:
            current = connection.exec_driver_sql(f"SELECT version_num FROM {_VERSION_TABLE}").scalar()
        if current and current not in known:
            raise UnknownFormat(f"its format, {current}, is from a later release of Memwarden")
        if current != known[-1]:
            _upgrade(connection)


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
