"""The catalog rows that an operation will write. Its own later reads must see them, as in an import."""

from collections import defaultdict
from collections.abc import Iterator

from ...ledger.memories.catalog import Entry, HashColumn


class Draft:
    __slots__ = ("_by_hash", "_unindexed", "entries", "links", "looked_up", "purged", "read_ahead")

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.purged: set[str] = set()
        self.links: set[tuple[str, str, str]] = set()
        self.read_ahead: dict[str, Entry | None] = {}
        """Rows as the ledger has them, on which the commit already depends."""
        self.looked_up: set[bytes] = set()
        """The hashes whose stored entries are among those."""
        # Ids, oldest first. Those in a slot are grouped by value, so that a search for rivals skips its own.
        self._by_hash: dict[bytes, dict[bytes | None, dict[str, None]]] = defaultdict(dict)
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

    def note_stored(self, value: bytes, newest_first: list[Entry]) -> None:
        self.looked_up.add(value)
        drafted = self._by_hash.pop(value, {})
        for entry in reversed(newest_first):
            self.read_ahead.setdefault(entry.memory_id, entry)
            self._index(entry, value)
        for group, ids in drafted.items():
            self._by_hash[value].setdefault(group, {}).update(ids)

    def active_by(self, column: HashColumn, value: bytes, unless_value: bytes | None) -> Iterator[Entry]:
        for drafted in self._unindexed:
            for known_by in filter(None, (drafted.statement_hash, drafted.dedupe_hash, drafted.slot_hash)):
                self._index(drafted, known_by)
        self._unindexed.clear()
        groups = self._by_hash[value]
        for group in [group for group in reversed(groups) if group is None or group != unless_value]:
            for memory_id in list(reversed(groups[group])):
                entry = self.get(memory_id)
                if (
                    entry
                    and entry.state == "active"
                    and getattr(entry, column) == value
                    and group in (None, entry.value_hash)
                ):
                    yield entry
                else:
                    del groups[group][memory_id]
            if not groups[group]:
                del groups[group]

    def _index(self, entry: Entry, known_by: bytes) -> None:
        group = entry.value_hash if known_by == entry.slot_hash else None
        self._by_hash[known_by].setdefault(group, {})[entry.memory_id] = None
