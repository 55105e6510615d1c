"""Copies a store as it was at one instant, while gateways go on using it.

A stored version never changes, and a backend loses one only after a ledger commit. So while the ledger's write lock
is held, every record that it names stays in place. Requests wait for that lock, so the long copies are made without it.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from memwarden import __version__
from memwarden_adapters.file.folder import Folder

from ..clock import format_time, system_clock
from ..ledger.meta import SERVING_BACKEND
from ..settings import Settings
from .archive import FORMAT, Manifest
from .places import FILES, GRAPH, LEDGER, BackupError, place_of, require_embedded

_LOCK_WAIT_SECONDS = 120.0
_NAMED = 20
_UNCOPIED = """
SELECT partition, handle, memory_id FROM catalog WHERE backend = 'file' AND handle NOT IN (SELECT handle FROM copied)
"""
_NO_LONGER_NAMED = "SELECT partition, handle FROM copied WHERE handle NOT IN (SELECT handle FROM catalog)"
_NOT_IN_THE_GRAPH = """
SELECT memory_id FROM catalog WHERE backend = 'graph' AND NOT EXISTS
    (SELECT 1 FROM graph.content_records AS record WHERE record.partition = catalog.partition AND record.key = handle)
"""


@dataclass(frozen=True)
class Snapshot:
    manifest: Manifest
    missing: int
    """How many memories had already lost their content."""
    missing_ids: list[str]
    """The first few."""


def take_snapshot(settings: Settings, folder: Path, advance: Callable[[int], None]) -> Snapshot:
    require_embedded(settings.adapter)
    path = place_of(LEDGER, settings)
    if not path.is_file():
        raise BackupError(
            f"There is no store in {settings.data_dir}: see --data-dir. "
            "For the postgres adapter use pg_dump, and for the memory adapter `memwarden export`"
        )
    try:
        with _reading(path) as ledger:
            row = ledger.execute("SELECT value FROM meta WHERE name = ?", (SERVING_BACKEND,)).fetchone()
            require_embedded(adapter := row[0] if row else "sqlite")
            missing: list[str] = []
            if adapter == "file":
                missing = _copy_files(ledger, settings, folder, advance)
            elif adapter == "graph":
                missing = _copy_graph(ledger, settings, folder)
            else:
                _copy_database(ledger, folder / LEDGER)
        return Snapshot(_manifest(folder, adapter, len(missing)), len(missing), missing[:_NAMED])
    except sqlite3.Error as error:
        raise BackupError(f"Cannot copy the store in {settings.data_dir}: {error}") from None


def _manifest(folder: Path, adapter: str, missing: int) -> Manifest:
    with closing(sqlite3.connect(folder / LEDGER)) as copy:
        query = "SELECT count(*), total(backend = ?) FROM catalog"
        memories, served = copy.execute(query, (adapter,)).fetchone()
    if missing and missing == served:
        flag = "--file-storage-dir" if adapter == "file" else "--graph-db-path"
        raise BackupError(f"None of this store's content was found: give the {flag} that the gateway uses")
    now = format_time(system_clock())
    return Manifest(format=FORMAT, adapter=adapter, created_at=now, memwarden_version=__version__, memories=memories)


def _copy_files(
    ledger: sqlite3.Connection, settings: Settings, folder: Path, advance: Callable[[int], None]
) -> list[str]:
    """Takes only what the ledger names, so no purged record that is yet to be removed."""
    source, target = Folder(place_of(FILES, settings)), Folder(folder / FILES)

    def copy_the_rest() -> list[str]:
        missing = []
        for partition, handle, memory_id in ledger.execute(_UNCOPIED):
            if (contents := source.read(partition, handle)) is None:
                missing.append(memory_id)
                continue
            target.path(partition, handle).parent.mkdir(parents=True, exist_ok=True)
            target.path(partition, handle).write_bytes(contents)
            ledger.execute("INSERT INTO copied VALUES (?, ?)", (handle, partition))
            advance(1)
        return missing

    ledger.execute("CREATE TEMP TABLE copied (handle TEXT PRIMARY KEY, partition TEXT) WITHOUT ROWID")
    # The second round takes what was written during the first, which leaves little to do under the lock.
    for _ in range(2):
        _begin_snapshot(ledger)
        copy_the_rest()
        ledger.commit()
    with _write_lock(settings):
        _begin_snapshot(ledger)
        missing = copy_the_rest()
    for partition, handle in ledger.execute(_NO_LONGER_NAMED):
        target.path(partition, handle).unlink()
    _copy_database(ledger, folder / LEDGER)
    return missing


def _copy_graph(ledger: sqlite3.Connection, settings: Settings, folder: Path) -> list[str]:
    if not (path := place_of(GRAPH, settings)).is_file():
        raise BackupError(f"There is no graph at {path}: give the --graph-db-path that the gateway uses")
    with _reading(path) as graph:
        with _write_lock(settings):
            _begin_snapshot(ledger)
            _begin_snapshot(graph)
        _copy_database(graph, folder / GRAPH)
    _copy_database(ledger, folder / LEDGER)
    with closing(sqlite3.connect(folder / LEDGER)) as copy:
        copy.execute("ATTACH ? AS graph", (str(folder / GRAPH),))
        return [memory_id for (memory_id,) in copy.execute(_NOT_IN_THE_GRAPH)]


def _copy_database(source: sqlite3.Connection, path: Path) -> None:
    """Copies the snapshot that `source` has open, if it has one."""
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("PRAGMA synchronous = OFF")
        source.backup(copy)
        source.rollback()
        copy.execute("PRAGMA journal_mode = OFF")
        # Free space can still hold purged text.
        copy.execute("VACUUM")


def _reading(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", _LOCK_WAIT_SECONDS, uri=True, isolation_level=None))


def _begin_snapshot(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN")
    # A transaction sees nothing until its first read.
    connection.execute("SELECT count(*) FROM sqlite_master").fetchall()


@contextmanager
def _write_lock(settings: Settings) -> Iterator[None]:
    with closing(sqlite3.connect(place_of(LEDGER, settings), _LOCK_WAIT_SECONDS, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield
