"""What the `file` and `graph` adapters share, since each keeps a store of its own, apart from the ledger."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .registry import AdapterUnavailable


@contextmanager
def explaining_failure(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AdapterUnavailable(f"Cannot use {error.filename or place}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise AdapterUnavailable(f"Cannot open {place}: {error}") from None


class UseMark:
    """An empty file in the data directory, which tells a store that is lost or misnamed from one that is new."""

    def __init__(self, data_dir: Path, adapter: str) -> None:
        self._path = data_dir / f"{adapter}.used"
        self.is_set = self._path.exists()

    def set(self) -> None:
        if not self.is_set:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self.is_set = True

    def require_unset(self, place: Path, flag: str) -> None:
        if self.is_set:
            raise AdapterUnavailable(
                f"Memories have been stored for this data directory, but {place} holds none. "
                f"Check {flag}, or delete {self._path} to go on without them."
            )
