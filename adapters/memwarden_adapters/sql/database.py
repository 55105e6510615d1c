"""SQLite under asyncio: connections, transactions, and which thread does what.

A short statement runs on the event loop, because handing it to a thread costs more than the statement and makes both
wait for the interpreter lock. Whatever can wait on the disk or run long (a commit, heavy work, a scrub) goes to a
thread.
"""

import asyncio
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, StaticPool, create_engine
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from .base import SqlDatabase
from .session import Session
from .write_thread import WriteThread

T = TypeVar("T")

_DIALECT = sqlite.dialect()
_LOCK_WAIT_SECONDS = 60.0
_LOCK_POLL_SECONDS = 0.001
_CHECKPOINT_WAIT_MS = 2000
_WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",
    "secure_delete = ON",
    "cache_size = -32768",
    # Commits wait for a checkpoint, and the longer the log, the more of its pages are copies of the same few.
    "wal_autocheckpoint = 32768",
)


@contextmanager
def read_only(path: Path) -> Iterator[Session]:
    """One snapshot of a store, for a tool that must not change it."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, isolation_level=None)) as connection:
        connection.execute("BEGIN")
        yield Session(connection, _DIALECT)


class Database(SqlDatabase):
    """`path=None` keeps everything in memory."""

    Error = sqlite3.Error

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._connections: list[sqlite3.Connection] = []
        self._local = threading.local()
        self._write_lock = asyncio.Lock()
        self._write_thread = WriteThread()
        self._read_threads = ThreadPoolExecutor(4, "memwarden-read")
        if path and not path.exists():
            # SQLite gives its journal files the database's own permissions.
            path.touch(mode=0o600)
        self._writer = self._connect()
        self._write_session = Session(self._writer, _DIALECT)
        for pragma in _WRITER_PRAGMAS:
            self._writer.execute(f"PRAGMA {pragma}")
        self._wait_for_locks(0)

    @property
    def is_durable(self) -> bool:
        return self._path is not None

    async def read(self, work: Callable[[Session], T], *, heavy: bool = False, snapshot: bool = False) -> T:
        if not self.is_durable:
            return work(self._write_session)
        if heavy:
            return await asyncio.get_running_loop().run_in_executor(self._read_threads, self._read, work, snapshot)
        # Every commit empties the page cache of every connection but the one that made it.
        if not (snapshot or self._write_thread.is_busy or self._writer.in_transaction):
            try:
                return work(self._write_session)
            except sqlite3.OperationalError as error:
                # Unlike a reader, it does not wait while another process recovers the log.
                if not _is_locked_out(error):
                    raise
        return self._read(work, snapshot)

    @asynccontextmanager
    async def transaction(self, scopes: Collection[str] | None = None) -> AsyncIterator[None]:
        """SQLite has one writer at a time, whatever the scopes."""
        async with self._write_lock:
            await self._begin()
            try:
                yield
                await self._off_loop(self._writer.commit)
            except BaseException:
                await self._off_loop(self._writer.rollback)
                raise

    async def write(self, work: Callable[[Session], T], *, heavy: bool = False) -> T:
        if heavy:
            return await self._off_loop(lambda: work(self._write_session))
        return work(self._write_session)

    async def scrub(self) -> bool:
        """Rewrites the files so that they hold no trace of deleted rows. False means that a reader was in the way."""
        async with self._write_lock:
            return await self._off_loop(self._scrub)

    @contextmanager
    def schema_connection(self) -> Iterator[Connection]:
        engine = create_engine("sqlite://", creator=lambda: self._writer, poolclass=StaticPool)
        self._wait_for_locks(int(_LOCK_WAIT_SECONDS * 1000))
        try:
            with engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except DBAPIError as error:
            # Callers know the driver's errors, and say what they mean in one line.
            raise error.orig or error from None
        finally:
            self._wait_for_locks(0)

    def close(self) -> None:
        self._read_threads.shutdown()
        self._write_thread.shutdown()
        for connection in reversed(self._connections):
            connection.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path or ":memory:",
            timeout=_LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=512,
        )
        # Every `IN` builds a temporary table, which is several times quicker in memory.
        connection.execute("PRAGMA temp_store = MEMORY")
        self._connections.append(connection)
        return connection

    def _read(self, work: Callable[[Session], T], snapshot: bool) -> T:
        if not hasattr(self._local, "reader"):
            self._local.reader = self._connect()
        reader: sqlite3.Connection = self._local.reader
        if not snapshot:
            return work(Session(reader, _DIALECT))
        reader.execute("BEGIN")
        try:
            return work(Session(reader, _DIALECT))
        finally:
            reader.rollback()

    async def _begin(self) -> None:
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not _is_locked_out(error) or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(_LOCK_POLL_SECONDS)

    async def _off_loop(self, work: Callable[[], T]) -> T:
        # In memory, readers share the one connection, so a transaction must not yield to them.
        return await self._write_thread.run(work) if self.is_durable else work()

    def _scrub(self) -> bool:
        self._wait_for_locks(_CHECKPOINT_WAIT_MS)
        try:
            # VACUUM's temporary copy is the size of the store.
            self._writer.execute(f"PRAGMA temp_store = {'FILE' if self.is_durable else 'MEMORY'}")
            # A VACUUM that runs out of room leaves the log filling the disk. With this done, emptying it needs none.
            self._writer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            try:
                self._writer.execute("VACUUM")
            finally:
                (blocked, _, _) = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not blocked
        finally:
            self._writer.execute("PRAGMA temp_store = MEMORY")
            self._wait_for_locks(0)

    def _wait_for_locks(self, milliseconds: int) -> None:
        self._writer.execute(f"PRAGMA busy_timeout = {milliseconds}")


def _is_locked_out(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
