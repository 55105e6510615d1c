"""Checks a backup whole, then puts it in place of whatever store was there."""

import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from memwarden_adapters.file.claim import FORMAT_FILE, OLD_INDEX
from memwarden_adapters.sql.database import Database
from memwarden_adapters.syncing import sync

from ..ledger.migrations import UnknownFormat, migrate
from ..ledger.verifying.verification import UnreadableStore, verify_store
from ..settings import Settings
from .archive import Manifest, unpack
from .places import CONTENT_PARTS, FILES, GRAPH, LEDGER, BackupError, place_of, require_own_folder, with_journals


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    set_aside: list[Path]
    """What was there before, under new names."""


def restore(archive: Path, settings: Settings, *, force: bool, advance: Callable[[int], None]) -> Restored:
    if settings.ledger_dsn:
        raise BackupError("A backup restores into a data folder, not PostgreSQL: restore it, then `memwarden migrate`")
    archive.open("rb").close()
    _require_free([place_of(LEDGER, settings)], force)
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.data_dir, prefix=".restore-") as name:
        unpacked = Path(name)
        manifest = unpack(archive, unpacked, advance)
        content = CONTENT_PARTS[manifest.adapter]
        if content == FILES:
            require_own_folder(settings)
            (unpacked / FILES).mkdir(mode=0o700, exist_ok=True)
        # The ledger goes in last: without it, no gateway takes the rest for a store.
        parts = [content, LEDGER] if content else [LEDGER]
        _verify(unpacked, parts)
        # A gateway holds this while it opens the ledger, so none can start between the check and the swap.
        with FileLock(settings.data_dir / "start.lock"):
            places = [place_of(part, settings) for part in parts]
            _require_free(places, force)
            has_content = content is not None and _holds_something(unpacked / content)
            set_aside = _swap([unpacked / part for part in parts], places)
            # The adapter refuses to start if this mark is there and its content is not.
            mark = settings.data_dir / f"{manifest.adapter}.used"
            if has_content:
                mark.touch(mode=0o600)
            else:
                mark.unlink(missing_ok=True)
    return Restored(manifest, set_aside)


def _verify(folder: Path, parts: list[str]) -> None:
    try:
        for part in {LEDGER, GRAPH}.intersection(parts):
            if not (folder / part).is_file():
                raise BackupError(f"The backup lacks {part}")
            with closing(sqlite3.connect(folder / part)) as connection:
                if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise BackupError(f"The backup's {part} is damaged: {verdict}")
        # The chains are read with today's tables, and a gateway would migrate the store at its start anyway.
        with closing(Database(folder / LEDGER)) as database:
            migrate(database)
        broken = [report for report in verify_store(folder) if report.problem]
    except (sqlite3.Error, UnreadableStore, UnknownFormat) as error:
        raise BackupError(f"The backup's store cannot be used: {error}") from None
    if broken:
        raise BackupError(f"The backup's audit chain for {broken[0].tenant!r} is broken: {broken[0].problem}")


def _require_free(places: list[Path], force: bool) -> None:
    for place in places:
        locked = [place / FORMAT_FILE, *with_journals(place / OLD_INDEX)] if place.is_dir() else with_journals(place)
        if any(map(_is_open_elsewhere, locked)):
            raise BackupError(f"{place} is in use: stop the gateway first")
    if not force and (taken := [place for place in places if _holds_something(place)]):
        raise BackupError(f"{taken[0]} is already there: choose another folder, or give --force to set it aside")


def _holds_something(place: Path) -> bool:
    return any(place.iterdir()) if place.is_dir() else place.exists()


def _is_open_elsewhere(file: Path) -> bool:
    """A database in WAL mode is locked while open, as is a folder's format file. The content may be past reading."""
    if sys.platform == "win32" or not file.is_file():
        return False  # Windows refuses to rename an open file, which stops the swap.
    import fcntl

    with file.open("r+b") as opened:
        try:
            fcntl.lockf(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


def _swap(parts: list[Path], places: list[Path]) -> list[Path]:
    """Nothing is deleted, and a failure undoes every move."""
    suffix = f".before-restore-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    set_aside = []
    with ExitStack() as undo:

        def move(source: Path, target: Path) -> None:
            shutil.move(source, target)
            undo.callback(shutil.move, target, source)

        for place in reversed(places):
            aside = place.with_name(place.name + suffix)
            if _holds_something(place):
                set_aside.append(aside)
            if place.is_dir() and not _holds_something(place):
                continue
            # An old journal beside the new database would be played into it.
            for old, renamed in zip(with_journals(place), with_journals(aside), strict=True):
                if old.exists():
                    old.rename(renamed)
                    undo.callback(renamed.rename, old)
        for part, place in zip(parts, places, strict=True):
            place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if place.is_dir():
                # An empty folder stays where it is, since it may be a mount point.
                for child in list(part.iterdir()):
                    move(child, place / child.name)
            else:
                move(part, place)
            _make_durable(place)
        undo.pop_all()
    return set_aside


def _make_durable(place: Path) -> None:
    # Windows can sync neither a folder nor a file that is open only for reading.
    if sys.platform != "win32":
        for parent, _, names in os.walk(place):
            sync([*(Path(parent, name) for name in names), Path(parent)])
        sync([place, place.parent])
