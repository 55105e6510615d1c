"""Brings a store up to this release's format. The Alembic revision is the format's version."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from memwarden_adapters.sql import tables as content_tables
from memwarden_adapters.sql.base import SqlDatabase

from .. import tables

_OUR_NAMES = {*tables.metadata.tables, *content_tables.metadata.tables, "alembic_version"}


class UnknownFormat(Exception):
    pass


def migrate(database: SqlDatabase) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    # Newest first.
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    with database.schema_connection() as connection:
        present = set(inspect(connection).get_table_names())
        if tables.chains.name not in present and (taken := present & _OUR_NAMES):
            raise UnknownFormat(f"it holds another program's tables, whose names we need: {', '.join(sorted(taken))}")
        current = MigrationContext.configure(connection).get_current_revision()
        if current and current not in known:
            raise UnknownFormat(f"its format, {current}, is from a later release of Memwarden")
        if current != known[0]:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
