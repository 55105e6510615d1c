"""The file that marks a folder as a store, gives its format, and is locked for as long as the store is in use."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from ..interface import AdapterUnavailable
from ..syncing import sync

FORMAT_FILE = "memwarden.format"
# Before there was a format file, a search index did its job.
OLD_INDEX = "index.memwarden.db"

_FORMAT = b"1\n"


def is_claimed(root: Path) -> bool:
    return (root / FORMAT_FILE).exists() or (root / OLD_INDEX).exists()


def claim(root: Path) -> BinaryIO:
    """The lock is shared with other gateways, and lasts until the file is closed."""
    import fcntl

    path = root / FORMAT_FILE
    with ExitStack() as undo:
        file = undo.enter_context(os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0))
        fcntl.lockf(file, fcntl.LOCK_SH)
        if not (found := file.read(len(_FORMAT) + 1)):
            file.write(_FORMAT)
            # Not by its name: closing another descriptor of the file would drop the lock.
            os.fsync(file.fileno())
            sync([root])
        elif found != _FORMAT:
            raise AdapterUnavailable(f"{path} is damaged, or needs a later Memwarden.")
        _delete_old_index(root)
        undo.pop_all()
    return file


def _delete_old_index(root: Path) -> None:
    """No purge would reach the words in it."""
    paths = (root / f"{OLD_INDEX}{suffix}" for suffix in ("", "-wal", "-shm", "-journal", ".lock"))
    found = [path for path in paths if path.exists()]
    for path in found:
        path.unlink(missing_ok=True)
    if found:
        sync([root])
