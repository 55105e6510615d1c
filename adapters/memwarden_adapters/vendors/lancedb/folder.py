"""What LanceDB leaves to its caller: the folder's format, locks between processes, syncing, and what needs a scrub."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...interface import AdapterUnavailable
from ...standalone import UseMark, folder_missing
from ...syncing import sync

_FORMAT = b"lancedb 1\n"


class Folder:
    """It may hold others' tables too. Ours, and our own files, have names that begin with `memwarden`."""

    def __init__(self, root: Path, mark: UseMark) -> None:
        self.root = root
        self._format_file = root / "memwarden.format"
        self._locks, self._unscrubbed = root / "memwarden.locks", root / "memwarden.unscrubbed"
        if not self._format_file.exists():
            mark.require_unset(root, "--lancedb-dir")
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self._format_file, "r+b", buffering=0, opener=_private) as file:
            if (found := file.read(len(_FORMAT) + 1)) not in (b"", _FORMAT):
                raise AdapterUnavailable(f"{self._format_file} is damaged, or needs a later Memwarden.")
            for folder in (self._locks, self._unscrubbed):
                folder.mkdir(mode=0o700, exist_ok=True)
            if not found:
                file.write(_FORMAT)
                sync([self._format_file, root, root.parent])

    def require(self) -> None:
        if not self._format_file.exists():
            raise folder_missing("lancedb")

    @staticmethod
    def table_name(partition: str) -> str:
        return f"memwarden_{partition}"

    def path_of(self, partition: str) -> Path:
        return self.root / f"{self.table_name(partition)}.lance"

    def versions(self, partition: str) -> int:
        return sum(1 for _ in self.path_of(partition).glob("_versions/*.manifest"))

    @contextmanager
    def locked(self, partition: str, *, alone: bool) -> Iterator[None]:
        """Holds between threads as well as processes. Partitions share 256 locks, so never take two."""
        self.require()
        with ExitStack() as held:
            gate, lock = (
                held.enter_context(open(self._locks / f"{partition[:2]}.{kind}", "rb", opener=_private))
                for kind in ("gate", "lock")
            )
            # Whoever waits keeps the gate, or a stream of readers would hold off a writer for ever.
            fcntl.flock(gate, fcntl.LOCK_EX)
            fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            gate.close()
            yield

    @contextmanager
    def syncing(self, partition: str) -> Iterator[None]:
        """LanceDB only ever adds files, and does not sync them."""
        table = self.path_of(partition)
        before = set(table.rglob("*"))
        yield
        added = set(table.rglob("*")) - before
        sync(sorted(added | {path.parent for path in added}, key=lambda path: "_versions" in path.parts))

    def unscrubbed(self) -> list[str]:
        self.require()
        return [path.name for path in self._unscrubbed.iterdir()]

    def is_unscrubbed(self, partition: str) -> bool:
        return (self._unscrubbed / partition).exists()

    def owe_scrub(self, partition: str) -> None:
        if not self.is_unscrubbed(partition):
            (self._unscrubbed / partition).touch(mode=0o600)
            sync([self._unscrubbed])

    def clear_scrub(self, partition: str) -> None:
        (self._unscrubbed / partition).unlink()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)
