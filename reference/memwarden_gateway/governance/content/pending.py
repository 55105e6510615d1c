"""The content that a change adds and discards, before any of it has reached a backend."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memwarden.protocol import Memory
from memwarden_adapters.router import HOLDING

from ...ledger.commits import Change
from ...ledger.memories.catalog import Copy, Entry
from ...ledger.work.owed import Debt


class Addition(NamedTuple):
    backend: str
    partition: str
    memory: Memory
    body: str
    entry: Entry


@dataclass(slots=True)
class Pending:
    """A change, the content that it adds and discards, and the work outside its transaction that results."""

    change: Change
    additions: dict[str, Addition] = field(default_factory=dict)
    """By key. The key stands in for the handle until a backend has given one."""
    discards: list[tuple[str, Copy]] = field(default_factory=list)
    intents: dict[str, Debt] = field(default_factory=dict)
    removals: list[Debt] = field(default_factory=list)

    def discard(self, entry: Entry, copy: Copy | None = None) -> None:
        """Removes the entry's content, or another copy of it, if the change commits."""
        backend, partition, handle = copy or Copy(entry.backend, entry.partition, entry.handle)
        self.change.content_bytes += entry.size
        if self.additions.pop(handle, None) is None:
            self.discards.append((entry.memory_id, Copy(backend, home_of(backend, partition), handle)))

    def as_placed(self, entry: Entry) -> Entry:
        intent = self.intents.get(entry.handle)
        return entry._replace(handle=intent.handle) if intent and intent.handle else entry


def home_of(backend: str, partition: str) -> str:
    """The holding store may share tables with the serving backend, so its partitions have names of their own."""
    return f"held-{partition}" if backend == HOLDING else partition
