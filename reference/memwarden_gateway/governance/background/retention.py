"""The background sweep of every tenant."""

import asyncio
from collections import Counter

import structlog

from ..core.performer import Performer
from ..core.services import Services
from ..ending.retention.sweep import Sweep
from .heads import every_head

_BATCH = 200

log = structlog.get_logger()


class Rounds:
    def __init__(self, services: Services, performer: Performer, stopping: asyncio.Event) -> None:
        self._services = services
        self._performer = performer
        self._stopping = stopping
        self._skipped: Counter[str] = Counter()

    async def sweep(self) -> None:
        done: Counter[str] = Counter()
        skipped: Counter[str] = Counter()
        async for tenant, _, _ in every_head(self._services.ledger):
            sweep = Sweep(self._services, self._performer, tenant)
            after: str | None = ""
            while after is not None and not self._stopping.is_set():
                items, after = await sweep.page(after, _BATCH)
                done.update(item.action for item in items if item.outcome == "done")
                skipped.update(item.reason or "" for item in items if item.outcome == "skipped")
        if done or skipped != self._skipped:
            log.info("retention sweep", expired=done["expire"], purged=done["purge"], skipped=dict(skipped))
        self._skipped = skipped
