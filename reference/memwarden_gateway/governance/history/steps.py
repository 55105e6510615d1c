"""Works through a recovery's items in small commits, so that other requests are answered in between."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeAlias

from memwarden.protocol import Memory
from memwarden_adapters.sql.session import Session

from ...ledger.memories import quarantine
from ...ledger.memories.catalog import Entry
from ...ledger.memories.quarantine import Item
from ..core.operation import Operation
from ..core.performer import Performer, Work

_ITEMS_A_COMMIT = 100
_BYTES_A_COMMIT = 4 * 2**20


class Batch:
    """What one commit's items have in common. The commit depends on all of it."""

    def __init__(self, op: Operation, records: list[Item], memories: dict[str, Memory]) -> None:
        self.op = op
        self.memories = memories
        self.changed: dict[str, Item] = {}
        self._records: dict[str, list[Item]] = {}
        for record in records:
            self._records.setdefault(record.memory_id, []).append(record)

    def records_of(self, memory_id: str) -> list[Item]:
        """Those of every recovery."""
        return self._records.get(memory_id, [])

    async def entry_of(self, item: Item) -> Entry | None:
        entry = await self.op.entry(item.memory_id)
        return entry if entry and entry.first_sequence == item.first_sequence else None


Step: TypeAlias = Callable[[Batch, Item], Awaitable[None]]


def require_recover(op: Operation) -> None:
    op.event.is_for_subject = False
    op.require("recover")


async def commit_apart(op: Operation, work: Work[int]) -> int:
    """Part of the operation's request, as an operation of its own."""

    async def part(own: Operation) -> int:
        own.event.reason = op.event.reason
        require_recover(own)
        return await work(own)

    await op.services.ledger.give_way()
    return await Performer(op.services).perform(op.request, part)


async def work_through(op: Operation, items: Sequence[Item], step: Step) -> None:
    done = 0
    while done < len(items):
        done += await commit_apart(op, partial(_one_commit, items=items[done : done + _ITEMS_A_COMMIT], step=step))


async def _one_commit(op: Operation, items: Sequence[Item], step: Step) -> int:
    ids = [item.memory_id for item in items]
    await op.read_ahead(ids)
    entries, count, room = [], 0, _BYTES_A_COMMIT
    while count < len(items) and room > 0:
        if items[count].outcome != "skipped" and (entry := op.draft.get(ids[count])):
            entries.append(entry)
            room -= entry.size
        count += 1
    records = await op.rely_on(partial(quarantine.items_about, tenant=op.tenant, ids=ids))
    batch = Batch(op, records, await op.load_intact(entries))
    for item in items[:count]:
        await step(batch, item)

    def record(session: Session, sequence: int) -> None:
        moved = op.draft.entries
        changed = batch.changed.values()
        quarantine.put_items(session, [i._replace(sequence=sequence) if i.memory_id in moved else i for i in changed])

    op.on_commit(record)
    op.event.result_count = len(op.draft.entries)
    return count
