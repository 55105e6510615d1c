"""The catalog rows that an operation will write. Its own later reads must see them, as in an import."""

from collections import defaultdict

from ..ledger.catalog import Entry, HashColumn


class Draft:
    __slots__ = ("_by_hash", "_unindexed", "entries", "purged", "read_ahead")

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.purged: set[str] = set()
        self.read_ahead: dict[str, Entry | None] = {}
        """Rows as the ledger has them, on which the commit already depends."""
        self._by_hash: dict[bytes | None, dict[str, None]] = defaultdict(dict)
        self._unindexed: list[Entry] = []

    def put(self, entry: Entry) -> None:
        self.entries[entry.memory_id] = entry
        self._unindexed.append(entry)

    def has_changed(self, memory_id: str) -> bool:
        return memory_id in self.entries or memory_id in self.purged

    def knows(self, memory_id: str) -> bool:
        return memory_id in self.read_ahead or self.has_changed(memory_id)

    def get(self, memory_id: str) -> Entry | None:
        return self.entries.get(memory_id) if self.has_changed(memory_id) else self.read_ahead[memory_id]

    def over(self, stored: list[Entry], column: HashColumn, value: bytes) -> list[Entry]:
        """Corrects the ledger's list of the active entries with this hash, newest first."""
        for entry in self._unindexed:
            for known_by in filter(None, (entry.statement_hash, entry.dedupe_hash, entry.slot_hash)):
                self._by_hash[known_by][entry.memory_id] = None
        self._unindexed.clear()
        holders = self._by_hash[value]
        for memory_id in list(holders):
            entry = self.entries[memory_id]
            if entry.state != "active" or getattr(entry, column) != value:
                del holders[memory_id]
        drafted = [self.entries[memory_id] for memory_id in reversed(holders)]
        return drafted + [entry for entry in stored if not self.has_changed(entry.memory_id)]
