"""`memwarden backup` and `restore`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from ..settings import Settings, SettingsError, load_settings
from .files import private_file
from .options import AsJson
from .output import counted, fail, print_json, progress, say, short_time, warn

StoreDir: TypeAlias = Annotated[Path | None, typer.Option(help="The gateway's data folder.")]
FileStorageDir: TypeAlias = Annotated[Path | None, typer.Option(help="The file adapter's folder, as for `serve`.")]
GraphDbPath: TypeAlias = Annotated[Path | None, typer.Option(help="The graph adapter's database, as for `serve`.")]
Config: TypeAlias = Annotated[Path | None, typer.Option(help="A settings file, as for `serve`.")]


def backup(
    file: Annotated[Path, typer.Argument(help="The archive to write, such as memwarden.tar.gz.")],
    data_dir: StoreDir = None,
    file_storage_dir: FileStorageDir = None,
    graph_db_path: GraphDbPath = None,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Copy a sqlite, file or graph store, with its audit log, into one archive. The gateway may be running."""
    from ..backup.archive import pack
    from ..backup.places import require_apart
    from ..backup.snapshot import take_snapshot

    with _store(config, data_dir=data_dir, file_storage_dir=file_storage_dir, graph_db_path=graph_db_path) as settings:
        require_apart(file, settings)
        if str(file) == "-" or (file.exists() and not file.is_file()):
            fail(f"{file} is not a file: name the archive to write", 2)
        with private_file(file) as output, tempfile.TemporaryDirectory(dir=file.parent, prefix=".memwarden-") as name:
            (folder := Path(name, "store")).mkdir()
            with progress("Copying") as advance:
                snapshot = take_snapshot(settings, folder, advance)
            with progress("Packing") as advance:
                pack(folder, snapshot.manifest, output, advance)
    manifest = snapshot.manifest
    if as_json:
        print_json({**manifest.model_dump(), "missing": snapshot.missing})
    else:
        say(f"Backed up {counted(manifest.memories)} of the {manifest.adapter} adapter to {file}.")
    if snapshot.missing:
        fail(f"The store has lost the content of {counted(snapshot.missing)}: {', '.join(snapshot.missing_ids)}")


def restore(
    file: Annotated[Path, typer.Argument(help="An archive that `backup` wrote.")],
    force: Annotated[bool, typer.Option("--force", help="Set aside the store that is there now.")] = False,
    data_dir: StoreDir = None,
    file_storage_dir: FileStorageDir = None,
    graph_db_path: GraphDbPath = None,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Check a backup, and put it in a data folder that no gateway is using."""
    from ..backup import restoring

    with (
        _store(config, data_dir=data_dir, file_storage_dir=file_storage_dir, graph_db_path=graph_db_path) as settings,
        progress("Restoring") as advance,
    ):
        restored = restoring.restore(file, settings, force=force, advance=advance)
    manifest, set_aside = restored.manifest, list(map(str, restored.set_aside))
    if as_json:
        print_json({**manifest.model_dump(), "set_aside": set_aside})
    else:
        say(f"Restored {counted(manifest.memories)} to {settings.data_dir}. Serve it with --adapter {manifest.adapter}")
    made = short_time(manifest.created_at)
    warn(f"Memories purged, deleted or revoked since {made} UTC are back. End them again.")
    if set_aside:
        warn(f"No purge reaches the earlier store, so delete it when you are sure: {', '.join(set_aside)}")


@contextmanager
def _store(config: Path | None, **flags: Path | None) -> Iterator[Settings]:
    from ..backup.places import BackupError

    try:
        yield load_settings(flags, os.environ, config)
    except SettingsError as error:
        fail(str(error), 2)
    except BackupError as error:
        fail(str(error))
    except OSError as error:
        fail(f"Cannot use {error.filename}: {error.strerror}" if error.filename else str(error), 2)
