"""Runs due tasks in the background. Any process may take one, under a lease that lapses if the process dies."""

import asyncio
from contextlib import suppress
from functools import partial

from memwarden import BackendError, MGPError
from memwarden_adapters.sql.session import Session

from ....clock import SECOND
from ....ids import new_key
from ....ledger.commits import HEAVY, Change, Stale
from ....ledger.work import tasks
from ....ledger.work.tasks import TaskRow
from ...core.performer import Performer, Withdrawn
from ...core.services import Services
from ...waiting.import_queue import ImportQueue
from . import steps

_LEASE = 5 * SECOND
_RENEW_EVERY_SECONDS = 1.0
_RETRY_AFTER = 2 * SECOND
_LOOK_EVERY_SECONDS = 0.25
_MOST_AT_ONCE = 4
_SWEEP_BATCH = 20


class TaskRunner:
    def __init__(self, services: Services, performer: Performer) -> None:
        self._services = services
        self._ledger = services.ledger
        self._performer = performer
        self._queue = ImportQueue(services)
        self._running: dict[str, asyncio.Task[None]] = {}
        self._stopping = asyncio.Event()
        self._watcher = asyncio.create_task(self._watch())

    def start(self, task: TaskRow) -> None:
        """Takes the task, unless this process is busy or another gets there first."""
        # A page of an export is over so quickly that it need not queue behind imports.
        room = _MOST_AT_ONCE if task.operation == "import" else 4 * _MOST_AT_ONCE
        if task.task_id not in self._running and len(self._running) < room and not self._stopping.is_set():
            self._running[task.task_id] = asyncio.create_task(self._take(task))

    async def stop(self) -> None:
        """Each task finishes its step, and is left for the next process to take at once."""
        self._stopping.set()
        await asyncio.gather(self._watcher, *self._running.values())

    async def _watch(self) -> None:
        while not self._stopping.is_set():
            # The ledger logs its own failures, and the next look tries again.
            with suppress(BackendError):
                await self._look()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), _LOOK_EVERY_SECONDS)

    async def _look(self) -> None:
        now = self._services.clock()
        due, expired = await self._ledger.read(
            lambda session: (tasks.due(session, now, 8 * _MOST_AT_ONCE), tasks.expired(session, now, _SWEEP_BATCH))
        )
        for task in expired:
            await self._ledger.commit(Change(task.tenant, steps=[partial(self._drop, task)], content_bytes=HEAVY))
        for task in due:
            if task.expires_at > now:
                self.start(task)

    def _drop(self, task: TaskRow, session: Session, _: int) -> None:
        self._queue.drop_rest(session, task)
        tasks.drop(session, task)

    async def _take(self, seen: TaskRow) -> None:
        now = self._services.clock()
        task = seen._replace(status="running", lease=new_key(), due_at=now + _LEASE, updated_at=now)
        claim = Change(
            task.tenant,
            checks=[lambda session: tasks.get(session, task.task_id) == seen],
            steps=[lambda session, _: tasks.put(session, task)],
        )
        renewing = asyncio.create_task(self._keep_renewing(task))
        try:
            # Whatever cannot be recorded here is done again once the lease has lapsed.
            with suppress(Stale, Withdrawn, BackendError):
                await self._ledger.commit(claim)
                resume_in = await self._work(task)
                renewing.cancel()
                if resume_in is not None:
                    await self._end_lease_in(task, resume_in)
        finally:
            renewing.cancel()
            del self._running[task.task_id]

    async def _work(self, task: TaskRow) -> int | None:
        """Returns how soon the task should be taken again, if it is unfinished."""
        request = steps.request_of(task)
        while not task.is_finished:
            if self._stopping.is_set():
                return 0
            try:
                task = await self._performer.perform(request, partial(steps.step, task=task))
            except MGPError as error:
                if isinstance(error, BackendError) and error.retryable:
                    return _RETRY_AFTER
                await self._fail(task, error)
                break
        return None

    async def _fail(self, task: TaskRow, error: MGPError) -> None:
        failed = steps.finished(task, "failed", self._services.clock())
        failed = failed._replace(error=error.to_object().model_dump_json(exclude_unset=True))
        change = Change(
            task.tenant,
            checks=[lambda session: tasks.is_as_seen(session, task)],
            steps=[
                lambda session, _: self._queue.drop_rest(session, task),
                lambda session, _: tasks.put(session, failed),
            ],
            content_bytes=HEAVY,
        )
        await self._ledger.commit(change)

    async def _keep_renewing(self, task: TaskRow) -> None:
        while True:
            await asyncio.sleep(_RENEW_EVERY_SECONDS)
            with suppress(BackendError):
                await self._end_lease_in(task, _LEASE)

    async def _end_lease_in(self, task: TaskRow, delay: int) -> None:
        def set_end(session: Session, _: int) -> None:
            tasks.end_lease_at(session, task, self._services.clock() + delay)

        await self._ledger.commit(Change(task.tenant, steps=[set_end]))
