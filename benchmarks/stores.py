"""Filled stores. Each is made once, and every measurement gets a copy."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path

from . import servers
from .corpus import Corpus
from .load import Request, send_all
from .report import progress
from .workload import Workload

_BATCHES_PER_WORKER = 4
# A connection stays with the worker that accepted it, so an uneven split must not last.
_BATCHES_PER_CONNECTION = 5


class Stores:
    def __init__(self, home: Path, data_parent: Path, import_workers: int) -> None:
        self._home = home
        self._data_parent = data_parent
        self._workers = import_workers
        self._opened: set[Path] = set()

    def made(self, name: str, fill: Callable[[Path], None]) -> Path:
        store = self._home / name
        if not store.exists():
            progress(f"Making the store {name}")
            started = time.perf_counter()
            # An interrupted run must not leave what looks like a whole store.
            with tempfile.TemporaryDirectory(prefix="unfinished-", dir=self._home) as unfinished:
                (folder := Path(unfinished) / name).mkdir()
                fill(folder)
                _sync(folder.rename(store))
            progress(f"Made it in {time.perf_counter() - started:,.0f} s")
        elif store not in self._opened:
            # One that an earlier version made is migrated now, and not in every copy.
            with servers.memwarden(store):
                progress(f"Reusing the store {name}")
        self._opened.add(store)
        return store

    def of_size(self, corpus: Corpus, memories: int, *, grown_from: int = 0) -> Path:
        def fill(folder: Path) -> None:
            if grown_from:
                _copy(self.of_size(corpus, grown_from), folder)
            self.import_into(folder, lambda key: [Workload(corpus, memories, key).importing(grown_from)])

        return self.made(f"memories-{memories}-{fingerprint(corpus)}", fill)

    def import_into(self, folder: Path, imports_with: Callable[[str], Iterable[Iterator[Request]]]) -> None:
        """`imports_with` is given the admin's key."""
        connections = self._workers * _BATCHES_PER_WORKER
        with servers.memwarden(folder, "--workers", str(self._workers)) as port:
            batches = chain.from_iterable(imports_with(servers.admin_key(folder)))
            while first := next(batches, None):
                send_all(port, chain([first], islice(batches, connections * _BATCHES_PER_CONNECTION - 1)), connections)

    @contextmanager
    def scratch(self, copy_of: Path | None = None) -> Iterator[Path]:
        with scratch_folder(self._data_parent) as folder:
            if copy_of:
                _copy(copy_of, folder)
            yield folder


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="memwarden-bench-", dir=parent) as name:
        yield Path(name)


def fingerprint(corpus: Corpus) -> str:
    """Keeps stores of different texts apart."""
    return sha256(repr((corpus.per_subject, corpus.stored)).encode()).hexdigest()[:8]


def _copy(store: Path, folder: Path) -> None:
    shutil.copytree(servers.data_dir(store), servers.data_dir(folder))
    _sync(folder)


def _sync(folder: Path) -> None:
    """Or a measured commit would wait for these files to reach the disk."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
