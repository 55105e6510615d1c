"""Makes files and folders durable."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Syncs that wait at the same time share the file system's journal commits.
_SYNC_THREADS = 16


def sync(paths: Sequence[Path]) -> None:
    if len(paths) == 1:
        _sync(paths[0])
    elif paths:
        with ThreadPoolExecutor(_SYNC_THREADS, "memwarden-sync") as threads:
            list(threads.map(_sync, paths))


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
