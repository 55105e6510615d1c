"""Brings a store up to this release's format. The Alembic revision is the format's version."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from memwarden_adapters.sql.database import Database


class UnknownFormat(Exception):
    pass


def migrate(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.schema_connection() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
        if current and current not in known:
            raise UnknownFormat(f"its format, {current}, is from a later release of Memwarden")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
