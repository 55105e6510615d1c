"""Group commit: the changes of concurrent requests share one transaction and one sync to disk."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeAlias

from memwarden import BackendError, InvalidObjectError
from memwarden_adapters.sql.base import KeyTooLong, SqlDatabase
from memwarden_adapters.sql.session import Session

from .audit.audit_log import Appender, Tagger
from .audit.events import Event
from .audit.sink import AuditSink
from .audit.sink_copy import Appended, SinkCopy
from .checks import Check, all_pass, passed_pools
from .failures import ledger_error
from .hashing import Hasher

Step: TypeAlias = Callable[[Session, int], object]

_LARGEST_GROUP = 500
# A group that moves more content than this is applied off the event loop.
_LIGHT_GROUP_BYTES = 100_000
HEAVY = 10**9
"""The `content_bytes` of a change that may be large, and whose size is not known beforehand."""


class Stale(Exception):
    """Something that the change relied on has changed. Nothing was written."""


@dataclass(slots=True)
class Change:
    """Applied whole or not at all, and only if every check still holds once writers are excluded."""

    tenant: str = ""
    """Writers of other tenants may be at work meanwhile. With none, no other writer is."""
    checks: list[Check] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    """Each is given the sequence number of the change's last event."""
    content_bytes: int = 0
    last_appended: Appended | None = None
    """Set by the committer. If the commit is reported as failed, this tells whether it got through."""


@dataclass(slots=True)
class _Waiting:
    change: Change
    done: asyncio.Future[None]
    is_stale: bool = False

    def finish(self, error: Exception | None) -> None:
        if not self.done.done():
            self.done.set_exception(error) if error else self.done.set_result(None)


class _ChangeFailed(Exception):
    def __init__(self, waiting: _Waiting) -> None:
        self.waiting = waiting


class Committer:
    def __init__(self, database: SqlDatabase, hasher: Hasher, sink: AuditSink | None) -> None:
        self._database = database
        self._tagger = Tagger(hasher)
        self._copy = SinkCopy(database, sink) if sink else None
        self._queue: list[_Waiting] = []
        self._worker: asyncio.Task[None] | None = None
        self._no_heavy_work = asyncio.Event()
        self._no_heavy_work.set()
        self.has_failed = False
        """Set when a commit fails, for the next probe to clear."""

    async def commit(self, change: Change) -> None:
        """Returns once the change is on disk."""
        if (limit := self._database.longest_key_bytes) and len(change.tenant.encode()) > limit:
            raise self._key_too_long()
        waiting = _Waiting(change, asyncio.get_running_loop().create_future())
        self._queue.append(waiting)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        await waiting.done

    async def give_way(self) -> None:
        """A pause for long work on the event loop.

        A thread must win back the interpreter lock after every row, so beside a busy loop a large commit would crawl,
        and hold the store's write lock all that time.
        """
        await asyncio.sleep(0)
        await self._no_heavy_work.wait()

    async def finish(self) -> None:
        if self._worker:
            await self._worker

    async def _drain(self) -> None:
        while self._queue:
            group, self._queue = self._queue[:_LARGEST_GROUP], self._queue[_LARGEST_GROUP:]
            try:
                await self._commit_group(group)
            except _ChangeFailed as failure:
                # One change's fault is no reason to fail its neighbours.
                cause = failure.__cause__ or failure
                is_too_long = isinstance(cause, KeyTooLong)
                self.has_failed |= not is_too_long
                failure.waiting.finish(self._key_too_long() if is_too_long else ledger_error(cause))
                self._queue[:0] = [waiting for waiting in group if waiting is not failure.waiting]
            except Exception as error:
                self.has_failed = True
                refusal = error if isinstance(error, BackendError) else ledger_error(error)
                for waiting in group:
                    waiting.finish(BackendError(refusal.message, refusal.details))
            else:
                for waiting in group:
                    waiting.finish(Stale() if waiting.is_stale else None)

    async def _commit_group(self, group: list[_Waiting]) -> None:
        heavy = sum(waiting.change.content_bytes for waiting in group) > _LIGHT_GROUP_BYTES
        tenants = {waiting.change.tenant for waiting in group}
        try:
            async with self._database.transaction(None if "" in tenants else tenants):
                if heavy:
                    self._no_heavy_work.clear()
                try:
                    events = await self._database.write(lambda session: self._apply(session, group), heavy=heavy)
                finally:
                    self._no_heavy_work.set()
                # The sink goes first, so that a request which it cannot record changes nothing.
                if self._copy and events:
                    await self._copy.write(events)
        except Exception:
            if self._copy:
                await self._copy.correct()
            raise
        if self._copy:
            self._copy.confirm()

    def _apply(self, session: Session, group: list[_Waiting]) -> list[Appended]:
        appender = Appender(session, self._tagger)
        for_sink: list[Appended] = []
        passed: set[object] | None = None
        for place, waiting in enumerate(group):
            change, sequence = waiting.change, 0
            if change.steps:
                passed = None
            elif passed is None:
                # Changes that only add events leave the store as it is, so a run of them can be checked at once.
                run = takewhile(lambda each: not each.change.steps, group[place:])
                passed = passed_pools(session, [check for each in run for check in each.change.checks])
            try:
                waiting.is_stale = not all_pass(session, change.checks, passed or ())
                if waiting.is_stale:
                    continue
                for event in change.events:
                    sequence, sealed = appender.append(change.tenant, event)
                    change.last_appended = Appended(change.tenant, sequence, sealed)
                    if self._copy:
                        for_sink.append(change.last_appended)
                for step in change.steps:
                    step(session, sequence)
            except Exception as error:
                raise _ChangeFailed(waiting) from error
        appender.flush()
        return for_sink

    def _key_too_long(self) -> InvalidObjectError:
        limit = self._database.longest_key_bytes
        message = (
            "The tenant and a memory's id, with the id of a memory that it links to, "
            f"are over the limit of {limit} bytes of UTF-8 that this store can index."
        )
        return InvalidObjectError(message, {"reason": "over_limit", "limit": limit})
