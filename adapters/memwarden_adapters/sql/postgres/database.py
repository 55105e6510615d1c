"""PostgreSQL under asyncio. Every call to the server is made in a thread.

Writers exclude each other with advisory locks, taken before anything is read and held until the commit: one on the
whole store, which is shared unless the transaction names no scope, and one for each scope.
"""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar

import psycopg
from psycopg.sql import SQL, Identifier
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from .. import tables
from ..base import SqlDatabase, Unusable
from ..session import Session
from .connecting import connect, in_one_line, parse_dsn
from .links import Link, Links
from .session import PostgresSession

T = TypeVar("T")

_READERS = 4
_WHOLE_STORE = -1
# The server's lock table has room for about this many for each connection. With more, the whole store is locked.
_MOST_SCOPES = 64
_BEGIN_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Truncating a file would take a lock that stops readers.
_VACUUM = f"VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF) {', '.join([*tables.metadata.tables, 'vectors'])}"


@contextmanager
def read_only(dsn: str) -> Iterator[Session]:
    """One snapshot of a store, for a tool that must not change it. A standby will do."""
    try:
        with connect({**parse_dsn(dsn), "target_session_attrs": "any"}).connection as connection:
            connection.execute(_BEGIN_SNAPSHOT)
            yield PostgresSession(connection)
    except psycopg.errors.UndefinedTable:
        raise Unusable("the database holds no store") from None
    except psycopg.Error as error:
        raise Unusable(in_one_line(error)) from None


class PostgresDatabase(SqlDatabase):
    Error = psycopg.Error
    # An index entry has room for 2,704 bytes, and the rest is for the columns that the store adds.
    longest_key_bytes = 2600

    def __init__(self, dsn: str) -> None:
        self._parameters = parse_dsn(dsn)
        self._links = Links(self._parameters)
        self._write_lock = asyncio.Lock()
        self._write_thread = ThreadPoolExecutor(1, "memwarden-write")
        self._read_threads = ThreadPoolExecutor(_READERS, "memwarden-read")

    async def read(self, work: Callable[[Session], T], *, heavy: bool = False, snapshot: bool = False) -> T:
        def read(link: Link) -> T:
            if not snapshot:
                return work(link.session)
            link.connection.execute(_BEGIN_SNAPSHOT)
            try:
                return work(link.session)
            finally:
                # A rollback would make the driver forget its prepared statements.
                link.connection.commit()

        return await asyncio.wrap_future(self._read_threads.submit(self._links.start, read))

    @asynccontextmanager
    async def transaction(self, scopes: Collection[str] | None = None) -> AsyncIterator[None]:
        def begin(link: Link) -> None:
            link.connection.execute(f"BEGIN; {_locking(link.lock_class, scopes)}", prepare=False)

        async with self._write_lock:
            try:
                await asyncio.wrap_future(self._write_thread.submit(self._links.start, begin))
                yield
                await self._in_transaction(_commit)
            except BaseException:
                # Not awaited, so that it happens even if this task is cancelled. The thread keeps the order.
                self._write_thread.submit(self._links.go_on, _roll_back)
                raise

    async def write(self, work: Callable[[Session], T], *, heavy: bool = False) -> T:
        return await self._in_transaction(lambda link: work(link.session))

    async def scrub(self) -> bool:
        """Frees the space of deleted rows for reuse. Only a rewrite would erase it, and that would stop the store."""
        await asyncio.wrap_future(self._read_threads.submit(self._links.start, _vacuum))
        return True

    @contextmanager
    def schema_connection(self) -> Iterator[Connection]:
        try:
            connected = connect(self._parameters)
            with connected.connection as raw:
                raw.autocommit = False
                engine = create_engine("postgresql+psycopg://", creator=lambda: raw, poolclass=NullPool)
                with engine.begin() as connection:
                    # The planner's usual ways are for the driver's own queries of the system catalog.
                    raw.execute("RESET enable_seqscan; RESET enable_sort; RESET enable_hashjoin; RESET plan_cache_mode")
                    raw.execute(_locking(connected.lock_class, None))
                    if not raw.execute("SELECT FROM pg_namespace WHERE nspname = %s", [connected.schema]).rowcount:
                        raw.execute(SQL("CREATE SCHEMA {}").format(Identifier(connected.schema)))
                    connection.dialect.default_schema_name = connected.schema
                    yield connection
        except (psycopg.Error, DBAPIError) as error:
            raise Unusable(in_one_line(getattr(error, "orig", error))) from None

    def close(self) -> None:
        self._read_threads.shutdown()
        self._write_thread.shutdown()
        self._links.close()

    async def _in_transaction(self, work: Callable[[Link], T]) -> T:
        return await asyncio.wrap_future(self._write_thread.submit(self._links.go_on, work))


def _locking(lock_class: int, scopes: Collection[str] | None) -> str:
    if scopes is None or len(scopes) > _MOST_SCOPES:
        return f"SELECT pg_advisory_xact_lock({lock_class}, {_WHOLE_STORE})"
    # Everyone takes them in one order, so there is no deadlock.
    numbers = sorted({zlib.crc32(scope.encode()) >> 1 for scope in scopes})
    own = "".join(f"; SELECT pg_advisory_xact_lock({lock_class}, {number})" for number in numbers)
    return f"SELECT pg_advisory_xact_lock_shared({lock_class}, {_WHOLE_STORE}){own}"


def _commit(link: Link) -> None:
    # The server answers the commit of a failed transaction with a rollback, and no error.
    if link.connection.execute("COMMIT", prepare=False).statusmessage != "COMMIT":
        raise psycopg.errors.InFailedSqlTransaction


def _roll_back(link: Link) -> None:
    with suppress(psycopg.Error):
        link.connection.rollback()


def _vacuum(link: Link) -> None:
    link.connection.execute(_VACUUM, prepare=False)
