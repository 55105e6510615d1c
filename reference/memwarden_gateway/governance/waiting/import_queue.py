"""The memories of an import task. They wait in the holding store, and every step here joins a ledger transaction."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from memwarden.protocol import Memory
from memwarden_adapters import Record
from memwarden_adapters.calling import backend_error
from memwarden_adapters.router import HOLDING
from memwarden_adapters.sql.session import Session

from ...ids import new_key
from ...ledger.commits import Stale, Step
from ...ledger.memories.catalog import Entry
from ...ledger.work import tasks
from ...ledger.work.tasks import Item, TaskRow
from ..content.stored_form import decode, encode
from ..core import reach
from ..core.describing import Origin, describe
from ..core.operation import Operation
from ..core.services import Services
from ..writing.screening import storable

# Only its labels are judged, so its session or task does not matter.
_UNBOUND = Origin(bound_to="queued")


class ImportQueue:
    def __init__(self, services: Services) -> None:
        self._holding = services.content.holding
        self._services = services
        self._router = services.router
        self._hasher = services.ledger.hasher

    def stage(self, tenant: str, task_id: str, memories: Sequence[Memory]) -> tuple[Step, int]:
        """Returns the step that queues the memories, and how much content it moves."""
        home = self.home_of(task_id)
        memories = [storable(self._services, memory) for memory in memories]
        records = [
            Record(partition=home, key=new_key(), memory_id=memory.memory_id, text="", body=encode(memory))
            for memory in memories
        ]
        subjects = (reach.subject_hash(self._hasher, tenant, each.subject.kind, each.subject.id) for each in memories)
        items = (Item(task_id, place, record.memory_id, record.key) for place, record in enumerate(records))
        add, rows = self._holding.stage_add(records), list(zip(items, subjects, strict=True))

        def enqueue(session: Session, _: int) -> None:
            add(session)
            tasks.add_items(session, tenant, rows)

        return enqueue, sum(len(record.body) for record in records)

    async def load(self, op: Operation, task: TaskRow, start: int, stop: int) -> dict[Item, Memory]:
        items = await op.rely_on(lambda session: tasks.queued(session, task, start, stop), heavy=True)
        bodies = await self._router.fetch(HOLDING, self.home_of(task.task_id), [item.handle for item in items])
        if len(bodies) < len(items):
            if await op.read(lambda session: tasks.queued(session, task, start, stop), heavy=True) != items:
                raise Stale
            raise backend_error(HOLDING, "damaged_record", "Part of the queued import is missing.", retryable=False)
        return {item: decode(bodies[item.handle]) for item in items}

    def mark_applied(self, session: Session, tenant: str, items: Sequence[Item]) -> None:
        self._remove(session, items)
        tasks.mark_applied(session, tenant, items)

    def drop_rest(self, session: Session, task: TaskRow) -> None:
        self.drop(session, task.tenant, tasks.queued(session, task, 0, task.total))

    def drop_copies(self, session: Session, entry: Entry, before: int) -> None:
        """For a purge, which outranks each import that was accepted `before` it."""
        copies = tasks.queued_copies(session, entry.tenant, entry.memory_id, entry.subject_hash, before)
        self.drop(session, entry.tenant, copies)

    async def withdraw_own(self, op: Operation, memory_id: str) -> bool:
        """For a purge of an id that is only queued. The caller must be one who could purge it once stored."""
        own = []
        for item in await op.rely_on(lambda session: tasks.queued_under(session, op.tenant, memory_id)):
            bodies = await self._router.fetch(HOLDING, self.home_of(item.task_id), [item.handle])
            for memory in map(decode, bodies.values()):
                if reach.acts_for(op.caller, memory.subject.kind, memory.subject.id):
                    op.require("purge", describe(op, memory.model_copy(update={"extensions": None}), origin=_UNBOUND))
                    own.append(item)
        op.on_commit(lambda session, _: self.drop(session, op.tenant, own))
        return bool(own)

    def drop(self, session: Session, tenant: str, items: Sequence[Item]) -> None:
        if items:
            self._remove(session, items)
            tasks.drop_items(session, tenant, items)

    def _remove(self, session: Session, items: Sequence[Item]) -> None:
        for task_id, group in groupby(items, attrgetter("task_id")):
            self._holding.stage_remove(self.home_of(task_id), [item.handle for item in group])(session)

    def home_of(self, task_id: str) -> str:
        return f"queued-{self._hasher.digest('queue', task_id).hex()}"
