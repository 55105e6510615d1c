"""What the adapters share that keep files of their own, apart from the ledger."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memwarden import BackendError

from .interface import AdapterUnavailable


@contextmanager
def explaining_failure(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AdapterUnavailable(f"Cannot use {error.filename or place}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise AdapterUnavailable(f"Cannot open {place}: {error}") from None


def folder_missing(adapter: str) -> BackendError:
    """Records that are only out of reach must not pass for absent."""
    message = f"The {adapter} adapter's folder is missing or has been emptied."
    return BackendError(message, {"reason": "folder_missing", "retryable": True})


class UseMark:
    """An empty file in the data directory, which tells a store that is lost or misnamed from one that is new."""

    def __init__(self, data_dir: Path, adapter: str) -> None:
        self.path = data_dir / f"{adapter}.used"
        self.is_set = self.path.exists()

    def set(self) -> None:
        if not self.is_set:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
            self.is_set = True

    def require_unset(self, place: Path, flag: str) -> None:
        if self.is_set:
            raise AdapterUnavailable(
                f"Memories have been stored for this data directory, but {place} holds none. "
                f"Check {flag}, or delete {self.path} to go on without them."
            )
