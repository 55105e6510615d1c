"""Opens the ledger, and is the way in to reading and changing it."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Self, TypeVar

from memwarden_adapters.sql.base import SqlDatabase, Unusable
from memwarden_adapters.sql.session import Session

from ..ids import new_key
from . import meta
from .audit.sink import AuditSink
from .commits import Change, Committer
from .failures import ledger_error
from .hashing import Hasher
from .migrations import migrate
from .signing import SEED, Signer

T = TypeVar("T")

DATABASE_FILE = "memwarden.db"
# More than an ordinary write adds to the files.
_LARGE_PROBE_BYTES = 256 * 1024


class Ledger:
    def __init__(self, database: SqlDatabase, hasher: Hasher, signer: Signer, sink: AuditSink | None) -> None:
        self.database = database
        self.hasher = hasher
        self.signer = signer
        self._sink = sink
        self._committer = committer = Committer(database, hasher, sink)
        self.commit = committer.commit
        self.give_way = committer.give_way
        self.finish = committer.finish

    @classmethod
    async def open(cls, database: SqlDatabase, sink: AuditSink | None) -> Self:
        migrate(database)
        try:
            async with database.transaction():
                secret, seed = await database.write(lambda session: [_key(session, n) for n in (meta.SECRET, SEED)])
        except database.Error as error:
            raise Unusable(str(error).partition("\n")[0]) from None
        return cls(database, Hasher(secret), Signer(seed), sink)

    async def read(self, work: Callable[[Session], T], *, heavy: bool = False, snapshot: bool = False) -> T:
        try:
            return await self.database.read(work, heavy=heavy, snapshot=snapshot)
        except self.database.Error as error:
            raise ledger_error(error) from error

    async def keep_books(self, work: Callable[[Session], T], *, scope: str = "") -> T:
        """Commits housekeeping, which no request asked for and so has no audit event.

        Work on one tenant's rows should name it as `scope`. With none, every other writer has to wait.
        """
        results: list[T] = []
        await self.commit(Change(scope, steps=[lambda session, _: results.append(work(session))]))
        return results[-1]

    async def probe(self) -> None:
        """Raises unless an event could be recorded now."""
        # On a full disk, one small row can still fit where the last request did not.
        value = secrets.token_hex(_LARGE_PROBE_BYTES // 2) if self._committer.has_failed else new_key()
        await self.keep_books(lambda session: meta.put(session, meta.LAST_PROBE, value), scope=meta.LAST_PROBE)
        self._committer.has_failed = False
        if self._sink:
            try:
                await asyncio.to_thread(self._sink.probe)
            except OSError as error:
                raise ledger_error(error, "audit log") from error


def _key(session: Session, name: str) -> bytes:
    return bytes.fromhex(meta.settle(session, name, secrets.token_hex(32)))
