"""`tasks/get` and `tasks/cancel`. They carry no policy context, so they act under the task's own."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from memwarden import MGPError, TaskNotFoundError
from memwarden.protocol import CancelTaskRequest, TaskReply, TaskRequest
from memwarden.protocol._endpoint import Endpoint

from ....ledger.commits import HEAVY
from ....ledger.work import tasks
from ....ledger.work.tasks import TaskRow
from ...access.permissions import route_refusal
from ...core.identity import Caller, Identity, no_context
from ...core.operation import Operation
from ...core.performer import Performer
from ...core.request import Request
from ...core.services import Services
from ...waiting.import_queue import ImportQueue
from .runner import TaskRunner
from .steps import finished, is_creator, report, request_of

_WAIT_SECONDS = 1.0
_GLANCE_SECONDS = 0.02
# A task's id is an authority, so it stays out of the audit log.
_TARGET = "__task__"


class TaskPolls:
    def __init__(
        self,
        services: Services,
        performer: Performer,
        runner: TaskRunner,
        turn_away: Callable[[Request, MGPError], Awaitable[MGPError]],
    ) -> None:
        self._services = services
        self._performer = performer
        self._runner = runner
        self._turn_away = turn_away

    async def answer(
        self,
        endpoint: Endpoint[TaskReply],
        asked: TaskRequest,
        identity: Identity,
        header_tenant: str | None,
        throttled: MGPError | None,
    ) -> TaskReply:
        task = await self._find(asked.task_id)
        stranger = Caller(identity, no_context("read"), header_tenant)
        refusal = throttled or stranger.refusal(self._services.settings) or route_refusal(endpoint, identity, asked)
        if refusal or task is None or not self._is_theirs(task, identity, header_tenant):
            # A credential that is bound to a tenant is recorded there, whoever's task it asks for.
            caller = Caller(identity, stranger.context, task.tenant) if task else stranger
            turned_away = Request(caller, endpoint, asked.request_id, _TARGET)
            raise await self._turn_away(turned_away, refusal or _not_found())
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

        # It is the poller's key that must still work, so that an admin can see what became of a revoked key's task.
        original = request_of(task)
        creator = replace(original.caller.identity, key_id=identity.key_id)
        caller = Caller(creator, original.caller.context, task.tenant)
        request = replace(original, caller=caller, endpoint=endpoint, request_id=asked.request_id, target=_TARGET)
        return await self._performer.perform(request, respond)

    async def _find(self, task_id: str) -> TaskRow | None:
        task = await self._services.ledger.read(lambda session: tasks.get(session, task_id))
        return task if task and task.expires_at > self._services.clock() else None

    @staticmethod
    def _is_theirs(task: TaskRow, identity: Identity, header_tenant: str | None) -> bool:
        is_entitled = is_creator(identity, task) or (identity.role == "admin" and identity.subject is None)
        return is_entitled and {header_tenant, identity.tenant} <= {None, task.tenant}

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
    op.pending.change.content_bytes += HEAVY
    op.on_commit(lambda session, _: queue.drop_rest(session, task))
    op.on_commit(lambda session, _: tasks.put(session, cancelled))
    return cancelled


def _not_found() -> TaskNotFoundError:
    return TaskNotFoundError("No task of this caller has that id. A task is kept for a day.", {"reason": "not_found"})
