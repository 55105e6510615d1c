"""One partition's served memories as arrays. A shelf never changes, so a thread may read it; a change makes another."""

import marshal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, compress, count
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser

from ....ledger.hashing import Hasher
from ....ledger.memories.catalog import Entry
from ....ledger.memories.shelved import Stamp
from .traits import traits_of

ALWAYS, NEVER = -(2**62), 2**62

_NUMBERS = np.dtype(
    [(name, np.int64) for name in ("sequence", "first_sequence", "created_at", "starts_at", "ends_at", "thread")]
    + [(name, np.int32) for name in ("labels", "tokens", "length")]
)
_STRING_BYTES = 60
_LABELS_BYTES = 900
_SHELF_BYTES = 4000
_serials = count()


class Labels(NamedTuple):
    """What policy is told of a memory, and the session or task that it is bound to."""

    type: str
    scope: str
    sensitivity: str
    retention_policy: str
    source_kind: str
    subject_kind: str
    subject_id: str
    creator: str
    bound_to: str | None


_labels_of = attrgetter(*Labels._fields)


class Batch(NamedTuple):
    """Some memories, column by column."""

    handles: list[str]
    memory_ids: list[str]
    entries: list[bytes]
    """Catalog rows, marshalled: a quarter of the size, and quicker to unpack than to query."""
    numbers: NDArray[np.void]
    """`tokens` is how many of the tokens are the memory's, and `length` how many of those are not stop words."""
    traits: NDArray[Any]
    tokens: NDArray[np.int64]

    @classmethod
    def of(
        cls,
        rows: Sequence[Entry],
        texts: Sequence[str],
        analyser: Analyser,
        hasher: Hasher,
        labels: dict[tuple[Any, ...], int],
    ) -> Self:
        """Numbers the labels that `labels` lacks."""
        # Without a session, `remember` names the agent as the source. That makes no conversation of all that it writes.
        unnamed_source = cache(lambda tenant, agent: hasher.digest("source", tenant, "chat", agent))
        packed = list(map(analyser.tokens, texts))
        tokens = np.frombuffer(b"".join(packed), np.int64)
        numbers = np.array(
            [
                (
                    *_times(row),
                    _thread(row, unnamed_source),
                    labels.setdefault(_labels_of(row), len(labels)),
                    len(own) // 8,
                    0,
                )
                for row, own in zip(rows, packed, strict=True)
            ],
            _NUMBERS,
        )
        if rows:
            numbers["length"] = np.add.reduceat(tokens & 1, numbers["tokens"].cumsum() - numbers["tokens"])
        handles, memory_ids = [row.handle for row in rows], [row.memory_id for row in rows]
        entries = [marshal.dumps(tuple(row)) for row in rows]
        return cls(handles, memory_ids, entries, numbers, traits_of(texts, analyser), tokens)

    def only(self, kept: Sequence[bool]) -> "Batch":
        if all(kept):
            return self
        mask = np.array(kept)
        handles, memory_ids = (list(compress(column, kept)) for column in (self.handles, self.memory_ids))
        tokens = self.tokens[mask.repeat(self.numbers["tokens"])]
        return Batch(
            handles, memory_ids, list(compress(self.entries, kept)), self.numbers[mask], self.traits[mask], tokens
        )


class Groups(NamedTuple):
    """A shelf's memories, grouped by some of their labels."""

    numbers: dict[Any, int]
    """Each group's number, by the values that its members share."""
    examples: list[Labels]
    of_labels: NDArray[np.int32]
    """The group of each of the shelf's labels."""


@dataclass(eq=False)
class Shelf:
    partition: str
    stamp: Stamp
    memories: Batch
    labels: dict[tuple[Any, ...], int]
    unread: list[Entry]
    """Those whose content was missing or damaged."""
    attached: dict[object, Any] = field(default_factory=dict)
    """Things to cache with the partition, each with `nbytes`. They pass to the shelf that succeeds this one."""

    def __post_init__(self) -> None:
        self.serial = next(_serials)
        self.handles, self.memory_ids, self._entries, self.numbers, self.traits, self.tokens = self.memories
        self.size = len(self.handles)
        self.token_ends = self.numbers["tokens"].cumsum()
        self._groups: dict[tuple[str, ...], Groups] = {}
        names = sum(
            sum(map(len, column)) + _STRING_BYTES * self.size
            for column in (self.handles, self.memory_ids, self._entries)
        )
        arrays = sum(each.nbytes for each in (self.numbers, self.traits, self.tokens, self.token_ends))
        self._own_bytes: int = _SHELF_BYTES + names + arrays + _LABELS_BYTES * (len(self.labels) + len(self.unread))

    @property
    def nbytes(self) -> int:
        return self._own_bytes + sum(int(each.nbytes) for each in self.attached.values())

    def entry(self, place: int) -> Entry:
        return Entry._make(marshal.loads(self._entries[place]))

    def tokens_of(self, place: int) -> bytes:
        ends = self.token_ends
        return self.tokens[ends[place - 1] if place else 0 : ends[place]].tobytes()

    @cached_property
    def turning_points(self) -> NDArray[np.int64]:
        """The instants, in order, at which a memory starts or stops being current."""
        instants = np.concatenate([self.numbers["starts_at"], self.numbers["ends_at"]])
        return np.sort(instants[(instants > ALWAYS) & (instants < NEVER)])

    def grouped(self, *names: str) -> Groups:
        if names not in self._groups:
            labels = list(map(Labels._make, self.labels))
            values = list(map(attrgetter(*names), labels)) if names else [()] * len(labels)
            examples = dict(zip(values, labels, strict=True))
            numbers = {value: number for number, value in enumerate(examples)}
            of_labels = np.array([numbers[value] for value in values], np.int32)
            self._groups[names] = Groups(numbers, list(examples.values()), of_labels)
        return self._groups[names]

    def spread(self, groups: Groups, by_group: NDArray[Any]) -> NDArray[Any]:
        """Gives each memory its group's value."""
        spread: NDArray[Any] = by_group[groups.of_labels][self.numbers["labels"]]
        return spread


def joined(batches: Sequence[Batch]) -> Batch:
    columns = list(zip(*batches, strict=True))
    return Batch._make([*(list(chain(*lists)) for lists in columns[:3]), *map(np.concatenate, columns[3:])])


def labels_in_use(batch: Batch, labels: dict[tuple[Any, ...], int]) -> dict[tuple[Any, ...], int]:
    """Renumbers the batch's labels. Those of a memory that has gone may name a person who was erased."""
    used, batch.numbers["labels"] = np.unique(batch.numbers["labels"], return_inverse=True)
    known = list(labels)
    return {known[old]: new for new, old in enumerate(used.tolist())}


def _times(row: Entry) -> tuple[int, ...]:
    ends = [end for end in (row.expires_at, row.valid_to) if end is not None] if row.state == "active" else [ALWAYS]
    starts_at = ALWAYS if row.valid_from is None else row.valid_from
    return row.sequence, row.first_sequence, row.created_at, starts_at, min(ends, default=NEVER)


def _thread(row: Entry, unnamed_source: Callable[[str, str], bytes]) -> int:
    """Zero for a memory that is no turn of a conversation."""
    if row.type != "episodic_event" or row.source_hash == unnamed_source(row.tenant, row.creator):
        return 0
    return hash((row.subject_hash, row.source_hash))
