"""Writes a file of memories so that only its owner can read it, and nobody finds half of it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .output import fail


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    if path.is_dir() or not path.parent.is_dir():
        fail(f"{path} is a folder: name a file" if path.is_dir() else f"There is no folder {path.parent}", 2)
    if path.exists() and not path.is_file():
        # A pipe or device is written to, not replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".memwarden-", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
