"""Background work: unfinished erasures, removals still owed, scrubbing purged bytes, and forgetting old retry keys."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import structlog

from memwarden_adapters.calling import cause_of
from memwarden_adapters.sql.session import Session

from ...ids import new_key
from ...ledger import meta
from ...ledger.erasure import erasures
from ...ledger.work import retries
from ..core.services import Services
from ..subjects.finishing import finish_overdue

_IDLE_SECONDS = 1.0
_SWEEP_EVERY_SECONDS = 60.0
_SWEEP_BATCH = 500
# A scrub holds up every request, so it rests this many times its own duration: at most 5% of the store's time.
_REST_PER_SCRUB = 19
# Somebody is waiting for an erasure's receipt, so its scrub may come this early. The rest is made up afterwards.
_ADVANCE_SECONDS = 30.0

log = structlog.get_logger()


class Housekeeper:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._ledger = services.ledger
        self._next_scrub = self._next_make_up = self._next_sweep = 0.0
        self._is_stopping = False
        self._task = asyncio.create_task(self._run())

    async def stop(self) -> None:
        """Finishes with a last round, so that a stopped gateway leaves no purged bytes behind."""
        self._is_stopping = True
        self._services.work_owed.set()
        await self._task

    async def _run(self) -> None:
        while True:
            is_last_round = self._is_stopping
            self._services.work_owed.clear()
            chores = (self._scrub, self._make_up_scrubs, self._finish_erasures, self._reconcile, self._sweep_retries)
            for chore in chores:
                try:
                    await chore()
                except Exception as error:
                    cause = cause_of(error.__cause__ or error)
                    log.warning("housekeeping will try again", chore=chore.__name__, cause=cause)
            if is_last_round:
                return
            until_scrub = self._next_scrub - time.monotonic()
            with suppress(TimeoutError):
                async with asyncio.timeout(until_scrub if 0 < until_scrub < _IDLE_SECONDS else _IDLE_SECONDS):
                    await self._services.work_owed.wait()

    async def _finish_erasures(self) -> None:
        await finish_overdue(self._services, lambda: not self._is_stopping)

    async def _reconcile(self) -> None:
        while await self._services.content.reconcile() and not self._is_stopping:
            await self._ledger.give_way()

    async def _scrub(self) -> None:
        owed_for = await self._ledger.read(lambda session: meta.get(session, meta.SCRUB_OWED))
        if owed_for is None:
            return
        waiting = await self._ledger.read(erasures.unscrubbed)
        started = time.monotonic()
        if started + (_ADVANCE_SECONDS if waiting else 0) < self._next_scrub and not self._is_stopping:
            return
        try:
            is_clean = await self._ledger.database.scrub() & await self._scrub_backends()
        finally:
            self._next_scrub = max(self._next_scrub, started) + (1 + _REST_PER_SCRUB) * (time.monotonic() - started)
        if is_clean:
            if waiting:
                await self._ledger.keep_books(partial(erasures.mark_scrubbed, seen=waiting))
            # A purge that came meanwhile has changed the value, and so is still owed its own scrub.
            await self._ledger.keep_books(
                lambda session: meta.clear_if(session, meta.SCRUB_OWED, owed_for), scope=meta.SCRUB_OWED
            )

    async def _scrub_backends(self) -> bool:
        """A router's member that fails is left owing a scrub of its own, so that it holds up no other."""
        if not (routing := self._services.router.routing):
            return await self._services.router.scrub()
        behind = await self._ledger.read(partial(_scrubs_missed, members=routing.members))
        for name in {*behind, *await routing.scrub_members(routing.members.keys() - behind.keys())}:
            await self._ledger.keep_books(partial(meta.put, name=meta.scrub_owed_by(name), value=new_key()))
        return True

    async def _make_up_scrubs(self) -> None:
        routing, started = self._services.router.routing, time.monotonic()
        if not routing or (started < self._next_make_up and not self._is_stopping):
            return
        behind = await self._ledger.read(partial(_scrubs_missed, members=routing.members))
        for name in behind.keys() - await routing.scrub_members(behind):
            await self._ledger.keep_books(partial(meta.clear_if, name=meta.scrub_owed_by(name), value=behind[name]))
        self._next_make_up = started + (1 + _REST_PER_SCRUB) * (time.monotonic() - started)

    async def _sweep_retries(self) -> None:
        if time.monotonic() < self._next_sweep:
            return
        sweep = partial(retries.sweep, now=self._services.clock(), limit=_SWEEP_BATCH)
        while not self._is_stopping:
            # No request relies on a key that has expired, so no tenant need wait for this.
            if await self._ledger.keep_books(sweep, scope="expired retry keys") < _SWEEP_BATCH:
                break
        self._next_sweep = time.monotonic() + _SWEEP_EVERY_SECONDS


def _scrubs_missed(session: Session, members: Iterable[str]) -> dict[str, str]:
    return {name: mark for name in members if (mark := meta.get(session, meta.scrub_owed_by(name)))}
