"""Work that runs for as long as the gateway does: checkpoints, retention sweeps and consolidation."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import structlog

from ...clock import SECOND, Clock
from ...settings import SettingsError
from ...settings.periods import parse_length
from ..core.performer import Performer
from ..core.services import Services
from ..ending.retention.schedule import Schedule
from ..tending.scoring import scorer_at
from .checkpoint_file import CheckpointFile
from .consolidation import ConsolidationRounds
from .retention import Rounds

Chore = Callable[[], Awaitable[None]]

_LOOK_AT_CLOCK_SECONDS = 0.25
# A gateway that is restarted more often than it sweeps must still sweep.
_FIRST_ROUND_WITHIN = 60 * SECOND

log = structlog.get_logger()


@asynccontextmanager
async def doing_chores(services: Services, performer: Performer) -> AsyncIterator[None]:
    settings, stopping = services.settings, asyncio.Event()
    # A scorer that cannot be loaded stops the start.
    scorer_at(settings.consolidate_scorer)
    async with AsyncExitStack() as running:

        def repeat(name: str, chore: Chore, every: str) -> None:
            if interval := parse_length(every):
                first_at = services.clock() + min(interval, _FIRST_ROUND_WITHIN)
                task = asyncio.create_task(_repeat(name, chore, services.clock, first_at, interval, stopping))
                running.push_async_callback(lambda: task)

        if path := settings.checkpoint_file:
            try:
                file = CheckpointFile(services, path)
                await file.append()
            except OSError as error:
                raise SettingsError(f"Cannot use {error.filename or path}: {error.strerror}") from None
            running.push_async_callback(_attempt, "checkpoint", file.append)
            repeat("checkpoint", file.append, settings.checkpoint_every)
        if Schedule(settings).has_periods:
            repeat("retention", Rounds(services, performer, stopping).sweep, settings.retention_every)
        repeat("consolidation", ConsolidationRounds(services, stopping).run, settings.consolidate_every)
        running.callback(stopping.set)
        yield


async def _repeat(name: str, chore: Chore, clock: Clock, next_at: int, interval: int, stopping: asyncio.Event) -> None:
    while not stopping.is_set():
        if (now := clock()) >= next_at:
            next_at = now + interval
            await _attempt(name, chore)
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _LOOK_AT_CLOCK_SECONDS)


async def _attempt(name: str, chore: Chore) -> None:
    try:
        await chore()
    except Exception as error:
        log.error("background work failed", chore=name, cause=getattr(error, "strerror", None) or type(error).__name__)
