"""The governed operations that make up a task's life: accepting it, and each step of its work."""

import asyncio
import json
import secrets
from functools import partial
from typing import Any

from memwarden.protocol import ExportPayload, ImportPayload, MergeHint, PolicyContext, Task, TaskReply
from memwarden.protocol import _endpoints as endpoints

from ....clock import SECOND, format_time
from ....ledger.memories.feed import Tombstone
from ....ledger.work import tasks
from ....ledger.work.tasks import TaskRow
from ....overload import overloaded
from ...core.identity import Caller, Identity
from ...core.operation import Operation
from ...core.performer import Withdrawn
from ...core.refusals import purge_incomplete
from ...core.request import Request
from ...waiting.import_queue import ImportQueue
from ...writing.screening import storable_hint
from ..exporting import Selection, is_included, select_page, show_page, starting_position
from ..import_replay import earlier_import, import_key, remember_import
from ..importing import apply_import, cancelling_before_purges, check_hint

# Long enough for a cancel that is sent at once to win.
_START_DELAY = SECOND // 2
_KEPT_FOR = 24 * 3600 * SECOND
_MEMORIES_A_STEP = 500
# Kept among a task's options: which claims of its policy context the credential was bound to.
_BOUND = "memwarden:bound"
_OPERATIONS = {endpoint.name: endpoint for endpoint in endpoints.ENDPOINTS if endpoint.can_be_task}


async def _require_room(op: Operation) -> None:
    """Requests that arrive together can each take the last place."""
    if await op.read(partial(tasks.unfinished, tenant=op.tenant)) >= (most := op.services.settings.max_requests):
        raise overloaded("unfinished tasks in a tenant", most, "max_requests")


async def accept(op: Operation, payload: ExportPayload | ImportPayload) -> TaskReply:
    task_id, total = f"task_{secrets.token_hex(20)}", 1
    if isinstance(payload, ImportPayload):
        check_hint(payload)
        key, total = import_key(op, payload), len(payload.memories)
        answer = await earlier_import(op, key, [memory.memory_id for memory in payload.memories])
        earlier = await op.read(lambda session: tasks.get(session, answer["task_id"])) if answer else None
        if earlier and is_creator(op.caller.identity, earlier):
            return await report(op, earlier)
        await _require_room(op)
        op.allow("task_accepted")
        remember_import(op, key, {"task_id": task_id})
        if payload.merge_hint:
            payload = payload.model_copy(update={"merge_hint": storable_hint(op.services, payload.merge_hint)})
        queue, memories = ImportQueue(op.services), cancelling_before_purges(payload.memories)
        enqueue, size = await asyncio.to_thread(queue.stage, op.tenant, task_id, memories)
        op.on_commit(enqueue)
        op.pending.change.content_bytes += size
    else:
        await _require_room(op)
        await starting_position(op, payload)
    task = TaskRow(
        tenant=op.tenant,
        task_id=task_id,
        operation=op.request.endpoint.name,
        status="pending",
        request_id=op.request.request_id,
        credential=op.caller.identity.credential,
        role=op.caller.identity.role,
        context=op.caller.context.model_dump_json(exclude_unset=True),
        options=_kept_options(op.caller.identity, payload),
        sequence=0,
        progress=0,
        total=total,
        created_at=op.now,
        updated_at=op.now,
        expires_at=op.now + _KEPT_FOR,
        due_at=op.now + _START_DELAY,
    )
    op.on_commit(lambda session, sequence: tasks.put(session, task._replace(sequence=sequence)))
    return await report(op, task)


def request_of(task: TaskRow) -> Request:
    """A task runs, and is shown, as the request that created it."""
    context, bound = PolicyContext.model_validate_json(task.context), json.loads(task.options).get(_BOUND, ())
    identity = Identity.recalled(task.credential, task.role, task.tenant, context, bound)
    caller, endpoint = Caller(identity, context, task.tenant), _OPERATIONS[task.operation]
    return Request(caller, endpoint, task.request_id, f"__{endpoint.name}__", accepted_at=task.sequence)


def is_creator(identity: Identity, task: TaskRow) -> bool:
    """A JWT principal's later token may grant less than the one that made the task."""
    creator = request_of(task).caller.identity
    return all(getattr(identity, name) == getattr(creator, name) for name in ("credential", "role", "agent", "subject"))


async def step(op: Operation, task: TaskRow) -> TaskRow:
    """Does the next part of the work. Its progress is in the same commit, so no part is done twice or skipped."""
    if not await op.rely_on(partial(tasks.is_as_seen, task=task)):
        raise Withdrawn
    if task.operation == "import" and task.progress == task.total:
        if await op.read(partial(tasks.owes_a_purge, task=task)):
            raise purge_incomplete(op.services.router.serving)
        op.allow("purges_confirmed")
    elif task.operation == "import":
        task = await _import_more(op, task)
        if not op.services.content.is_joined and (
            op.after_commit or await op.read(partial(tasks.owes_a_purge, task=task))
        ):
            # It is complete only once the backend has confirmed its purges, which a last step waits for.
            op.on_commit(lambda session, _: tasks.put_progress(session, task))
            return task
    else:
        rows, next_token, cursor = await select_page(op, _options(task))
        kept = [{"tombstone": _tombstone_to_json(row)} if isinstance(row, Tombstone) else row.memory_id for row in rows]
        result = json.dumps({"rows": kept, "next_token": next_token, "cursor": cursor})
        task = task._replace(progress=len(rows) or 1, total=len(rows) or 1, result=result)
    if task.progress == task.total:
        task = finished(task, "completed", op.now)
    task = task._replace(updated_at=op.now)
    op.on_commit(lambda session, _: tasks.put_progress(session, task))
    return task


def finished(task: TaskRow, status: str, now: int) -> TaskRow:
    return task._replace(status=status, due_at=None, lease=None, updated_at=now, expires_at=now + _KEPT_FOR)


async def report(op: Operation, task: TaskRow) -> TaskReply:
    """The task as it stands, with its result under today's policy."""
    described = {
        **{name: getattr(task, name) for name in ("task_id", "operation", "status", "request_id", "progress", "total")},
        "created_at": format_time(task.created_at),
        "updated_at": format_time(task.updated_at),
        "message": task.message,
        "error": json.loads(task.error) if task.error else None,
        "result": await _result(op, task) if task.status == "completed" else None,
    }
    return TaskReply(task=Task.model_validate(described))


async def _import_more(op: Operation, task: TaskRow) -> TaskRow:
    queue, stop = ImportQueue(op.services), min(task.progress + _MEMORIES_A_STEP, task.total)
    hint = json.loads(task.options).get("merge_hint")
    hint = hint and MergeHint.model_validate(hint)
    if task.progress == 0 and stop < task.total:
        rehearsal = Operation(op.services, op.request)
        whole = await queue.load(rehearsal, task, 0, task.total)
        try:
            await apply_import(rehearsal, {item.place: memory for item, memory in whole.items()}, hint)
        finally:
            op.event.is_for_subject = rehearsal.event.is_for_subject
    queued = await queue.load(op, task, task.progress, stop)
    ids = await apply_import(op, {item.place: memory for item, memory in queued.items()}, hint)
    applied = [item._replace(memory_id=memory_id) for item, memory_id in zip(queued, ids, strict=True)]
    op.on_commit(lambda session, _: queue.mark_applied(session, op.tenant, applied))
    return task._replace(progress=stop)


async def _result(op: Operation, task: TaskRow) -> object:
    if task.result is None:
        ids = await op.read(lambda session: tasks.applied_ids(session, task), heavy=True)
        return {"memory_ids": ids, "written_count": len(ids)}
    op.require("export")
    options, kept = _options(task), json.loads(task.result)
    entries = await op.entries([row for row in kept["rows"] if isinstance(row, str)])
    rows = (entries.get(row) if isinstance(row, str) else _tombstone_from(row["tombstone"]) for row in kept["rows"])
    current = [row for row in rows if row and is_included(op, options, row)]
    return (await show_page(op, options, Selection(current, kept["next_token"], kept["cursor"]))).to_wire()


def _kept_options(identity: Identity, payload: ExportPayload | ImportPayload) -> str:
    options = payload.model_dump(exclude_unset=True, exclude={"memories"})
    return json.dumps({**options, _BOUND: identity.bindings} if identity.bindings else options)


def _options(task: TaskRow) -> ExportPayload:
    kept = {name: value for name, value in json.loads(task.options).items() if name != _BOUND}
    options = _OPERATIONS[task.operation].payload.model_validate(kept)
    assert isinstance(options, ExportPayload)
    return options


def _tombstone_to_json(tombstone: Tombstone) -> object:
    return {**tombstone._asdict(), "subject_hash": tombstone.subject_hash.hex()}


def _tombstone_from(fields: dict[str, Any]) -> Tombstone:
    return Tombstone(**fields)._replace(subject_hash=bytes.fromhex(fields["subject_hash"]))
