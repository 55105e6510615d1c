"""Background tasks, and the place in its import of each memory that a task has queued or applied."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, func, insert, null, select, update

from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from ..tables import owed, task_items, tasks


class TaskRow(NamedTuple):
    tenant: str
    task_id: str
    operation: Any
    status: Any
    request_id: str
    credential: str
    role: Any
    context: str
    options: str
    """The request's payload as JSON, without any memories."""
    sequence: int
    """The audit event that accepted it."""
    progress: int
    total: int
    created_at: int
    updated_at: int
    expires_at: int
    due_at: int | None
    """When a worker may next take it: its start, or the end of its lease. None once it has finished."""
    lease: str | None = None
    result: str | None = None
    error: str | None = None
    message: str | None = None

    @property
    def is_finished(self) -> bool:
        return self.due_at is None


class Item(NamedTuple):
    task_id: str
    place: int
    memory_id: str
    handle: str


_TASKS = select(*(tasks.c[name] for name in TaskRow._fields))
_GET = Statement(_TASKS.where(*matching(tasks, "task_id")))
_PUT = Statement(upsert(tasks, replacing=[column.name for column in tasks.c if not column.primary_key]))
_DUE = Statement(_TASKS.where(tasks.c.due_at <= bindparam("now")).order_by(tasks.c.due_at).limit(bindparam("limit")))
_UNFINISHED = Statement(select(func.count()).where(*matching(tasks, "tenant"), tasks.c.due_at >= 0))
_EXPIRED = Statement(_TASKS.where(tasks.c.expires_at <= bindparam("now")).limit(bindparam("limit")))
_EXTEND = Statement(
    update(tasks)
    .where(tasks.c.task_id == bindparam("id"), tasks.c.lease == bindparam("held"))
    .values(due_at=bindparam("until"))
)
_HOLDER = Statement(
    select(tasks.c.lease, tasks.c.progress).where(*matching(tasks, "task_id"), tasks.c.due_at.is_not(None))
)
_ADVANCE = Statement(
    update(tasks)
    .where(tasks.c.task_id == bindparam("id"))
    .values(progress=bindparam("done"), updated_at=bindparam("now"))
)
_DROP = Statement(delete(tasks).where(*matching(tasks, "task_id")))

_i = task_items.c
_OF_TASK = matching(task_items, "tenant", "task_id")
_IS_QUEUED = _i.handle.is_not(None)
_ITEMS = select(*(_i[name] for name in Item._fields))
_ADD_ITEM = Statement(insert(task_items))
_QUEUED = Statement(
    _ITEMS.where(*_OF_TASK, _i.place >= bindparam("start"), _i.place < bindparam("stop"), _IS_QUEUED).order_by(_i.place)
)
_QUEUED_UNDER = Statement(_ITEMS.where(*matching(task_items, "tenant", "memory_id"), _IS_QUEUED))
_QUEUED_COPIES = Statement(
    _ITEMS.where(
        *matching(task_items, "tenant", "memory_id", "subject_hash"),
        _IS_QUEUED,
        tasks.c.task_id == _i.task_id,
        tasks.c.sequence < bindparam("before"),
    )
)
_AMONG_ITEMS = Statement(
    select(_i.memory_id).where(
        *matching(tasks, "tenant", "sequence"),
        _i.tenant == tasks.c.tenant,
        _i.task_id == tasks.c.task_id,
        among(_i.memory_id, "ids"),
    )
)
_OWED_PURGE = Statement(
    select(owed.c.key)
    .where(*matching(owed, "tenant"), owed.c.purge_of.in_(select(_i.memory_id).where(*_OF_TASK)))
    .limit(1)
)
_THIS_ITEM = (_i.tenant == bindparam("of_tenant"), _i.task_id == bindparam("of_task"), _i.place == bindparam("at"))
_MARK_APPLIED = Statement(update(task_items).values(memory_id=bindparam("id"), handle=null()).where(*_THIS_ITEM))
_DROP_ITEM = Statement(delete(task_items).where(*_THIS_ITEM))
_DROP_ITEMS = Statement(delete(task_items).where(*_OF_TASK))
_APPLIED = Statement(select(_i.memory_id).where(*_OF_TASK, _i.handle.is_(None)).order_by(_i.place))


def get(session: Session, task_id: str) -> TaskRow | None:
    row = session.first(_GET, task_id=task_id)
    return TaskRow._make(row) if row else None


def put(session: Session, task: TaskRow) -> None:
    session.run(_PUT, **task._asdict())


def put_progress(session: Session, task: TaskRow) -> None:
    """Leaves a lease as it was last renewed."""
    if task.is_finished:
        put(session, task)
    else:
        session.run(_ADVANCE, id=task.task_id, done=task.progress, now=task.updated_at)


def is_as_seen(session: Session, task: TaskRow) -> bool:
    """Whether the task is unfinished, under the same lease, and no further on."""
    return session.first(_HOLDER, task_id=task.task_id) == (task.lease, task.progress)


def due(session: Session, now: int, limit: int) -> list[TaskRow]:
    return [TaskRow._make(row) for row in session.all(_DUE, now=now, limit=limit)]


def unfinished(session: Session, tenant: str) -> int:
    return int(session.all(_UNFINISHED, tenant=tenant)[0][0])


def expired(session: Session, now: int, limit: int) -> list[TaskRow]:
    return [TaskRow._make(row) for row in session.all(_EXPIRED, now=now, limit=limit)]


def end_lease_at(session: Session, task: TaskRow, until: int) -> None:
    """Does nothing once the lease is another's."""
    session.run(_EXTEND, id=task.task_id, held=task.lease, until=until)


def drop(session: Session, task: TaskRow) -> None:
    session.run(_DROP_ITEMS, tenant=task.tenant, task_id=task.task_id)
    session.run(_DROP, task_id=task.task_id)


def add_items(session: Session, tenant: str, items: Iterable[tuple[Item, bytes]]) -> None:
    """Each item comes with the hash of its subject."""
    session.run_many(_ADD_ITEM, [(tenant, *item[:3], subject_hash, item.handle) for item, subject_hash in items])


def queued(session: Session, task: TaskRow, start: int, stop: int) -> list[Item]:
    rows = session.all(_QUEUED, tenant=task.tenant, task_id=task.task_id, start=start, stop=stop)
    return list(map(Item._make, rows))


def queued_copies(session: Session, tenant: str, memory_id: str, subject_hash: bytes, before: int) -> list[Item]:
    rows = session.all(_QUEUED_COPIES, tenant=tenant, memory_id=memory_id, subject_hash=subject_hash, before=before)
    return list(map(Item._make, rows))


def queued_under(session: Session, tenant: str, memory_id: str) -> list[Item]:
    return list(map(Item._make, session.all(_QUEUED_UNDER, tenant=tenant, memory_id=memory_id)))


def among_items(session: Session, tenant: str, sequence: int, ids: Iterable[str]) -> set[str]:
    """Those of the ids that are still in the task which was accepted at `sequence`."""
    return {row[0] for row in session.all(_AMONG_ITEMS, tenant=tenant, sequence=sequence, ids=session.listed(ids))}


def owes_a_purge(session: Session, task: TaskRow) -> bool:
    return session.first(_OWED_PURGE, tenant=task.tenant, task_id=task.task_id) is not None


def mark_applied(session: Session, tenant: str, items: Iterable[Item]) -> None:
    session.run_many(_MARK_APPLIED, [(item.memory_id, tenant, item.task_id, item.place) for item in items])


def drop_items(session: Session, tenant: str, items: Iterable[Item]) -> None:
    session.run_many(_DROP_ITEM, [(tenant, item.task_id, item.place) for item in items])


def applied_ids(session: Session, task: TaskRow) -> list[str]:
    return [row[0] for row in session.all(_APPLIED, tenant=task.tenant, task_id=task.task_id)]
