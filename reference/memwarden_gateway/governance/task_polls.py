"""`tasks/get` and `tasks/cancel`. They carry no policy context, so they act under the task's own."""

import asyncio
import time
from dataclasses import replace

from memwarden import TaskNotFoundError
from memwarden.protocol import CancelTaskRequest, PolicyContext, Subject, TaskReply, TaskRequest
from memwarden.protocol._endpoint import Endpoint

from ..ledger import tasks
from ..ledger.tasks import TaskRow
from .identity import Caller, Identity
from .import_queue import ImportQueue
from .operation import Operation, Request, Services
from .performer import Performer
from .task_runner import QUEUE_BYTES, TaskRunner
from .task_steps import finished, report, request_of

_WAIT_SECONDS = 1.0
_GLANCE_SECONDS = 0.02
# A task's id is an authority, so it stays out of the audit log.
_TARGET = "__task__"
_NO_CONTEXT = PolicyContext(
    actor_agent="__unknown__", acting_for_subject=Subject(kind="custom", id="__unknown__"), requested_action="read"
)


class TaskPolls:
    def __init__(self, services: Services, performer: Performer, runner: TaskRunner) -> None:
        self._services = services
        self._performer = performer
        self._runner = runner

    async def answer(
        self, endpoint: Endpoint[TaskReply], asked: TaskRequest, identity: Identity, header_tenant: str | None
    ) -> TaskReply:
        task = await self._find(asked.task_id)
        stranger = Caller(identity, _NO_CONTEXT, header_tenant)
        refusal = stranger.refusal(self._services.settings)
        if refusal or task is None or not self._is_theirs(task, identity, header_tenant):
            caller = Caller(identity, _NO_CONTEXT, task.tenant) if task else stranger
            turned_away = Request(caller, endpoint, asked.request_id, _TARGET)
            raise await self._performer.turn_away(turned_away, refusal or _not_found())
        if not isinstance(asked, CancelTaskRequest):
            await self._hurry(task)

        async def respond(op: Operation) -> TaskReply:
            op.event.credential, op.event.role = identity.credential, identity.role or "none"
            op.event.is_for_subject = not op.caller.is_privileged
            op.allow("own_task")
            current = await op.read(lambda session: tasks.get(session, asked.task_id))
            if current is None:
                raise _not_found()
            if isinstance(asked, CancelTaskRequest):
                op.event.reason = asked.reason
                current = current if current.is_finished else _cancel(op, current, asked.reason)
            return await report(op, current)

        request = replace(request_of(task), endpoint=endpoint, request_id=asked.request_id, target=_TARGET)
        return await self._performer.perform(request, respond)

    async def _find(self, task_id: str) -> TaskRow | None:
        task = await self._services.ledger.read(lambda session: tasks.get(session, task_id))
        return task if task and task.expires_at > self._services.clock() else None

    @staticmethod
    def _is_theirs(task: TaskRow, identity: Identity, header_tenant: str | None) -> bool:
        is_entitled = identity.credential == task.credential or identity.role == "admin"
        return is_entitled and header_tenant in (None, task.tenant)

    async def _hurry(self, task: TaskRow | None) -> None:
        """MGP's clients expect a small task to be complete at their first poll."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while task and task.due_at is not None and time.monotonic() < deadline:
            if task.status == "pending" or task.due_at <= self._services.clock():
                self._runner.start(task)
            await asyncio.sleep(_GLANCE_SECONDS)
            task = await self._find(task.task_id)


def _cancel(op: Operation, task: TaskRow, reason: str | None) -> TaskRow:
    cancelled, queue = finished(task, "cancelled", op.now)._replace(message=reason), ImportQueue(op.services)
    op.pending.change.checks.append(lambda session: tasks.is_as_seen(session, task))
    op.pending.change.content_bytes += QUEUE_BYTES
    op.on_commit(lambda session, _: queue.drop_rest(session, task))
    op.on_commit(lambda session, _: tasks.put(session, cancelled))
    return cancelled


def _not_found() -> TaskNotFoundError:
    return TaskNotFoundError("No task of this caller has that id. A task is kept for a day.", {"reason": "not_found"})
