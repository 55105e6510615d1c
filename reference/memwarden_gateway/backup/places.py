"""Where a store's parts are, on disk and in a backup."""

from pathlib import Path

from ..ledger.store import DATABASE_FILE
from ..settings import Settings
from ..settings.routing import ROUTER

LEDGER = DATABASE_FILE
GRAPH = "graph.db"
FILES = "memories"
# Beside the ledger, which holds the sqlite adapter's content too.
CONTENT_PARTS = {"sqlite": None, "file": FILES, "graph": GRAPH}


class BackupError(Exception):
    """The message is one line, for a person."""


def place_of(part: str, settings: Settings) -> Path:
    chosen = {FILES: settings.file_storage_dir, GRAPH: settings.graph_db_path}.get(part)
    return (chosen or settings.data_dir / part).resolve()


def with_journals(database: Path) -> list[Path]:
    return [database.with_name(database.name + suffix) for suffix in ("", "-wal", "-shm", "-journal")]


def require_embedded(adapter: str) -> None:
    if adapter == "postgres":
        raise BackupError("The postgres adapter keeps everything in PostgreSQL: use pg_dump and pg_restore")
    if adapter == "memory":
        raise BackupError("The memory adapter keeps nothing on disk: use `memwarden export` and `import`")
    if adapter == ROUTER:
        raise BackupError("A backup cannot cover a router's backends: use `memwarden export` and `import`")
    if adapter not in CONTENT_PARTS:
        raise BackupError(f"The {adapter} adapter keeps its content elsewhere: use `memwarden export` and `import`")


def require_apart(archive: Path, settings: Settings) -> None:
    if archive.resolve() in (file for part in (LEDGER, GRAPH) for file in with_journals(place_of(part, settings))):
        raise BackupError(f"{archive} is part of the store: name another file")


def require_own_folder(settings: Settings) -> None:
    if settings.data_dir.resolve().is_relative_to(place_of(FILES, settings)):
        raise BackupError(
            "--file-storage-dir holds the data folder, so it cannot be replaced: name a folder of its own"
        )
