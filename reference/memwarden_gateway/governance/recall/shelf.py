"""One partition's served memories as arrays. A shelf never changes, so a thread may read it; a change makes another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser

from ...ledger.shelved import Labels, Row, Stamp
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


class Batch(NamedTuple):
    """Some memories, column by column."""

    handles: list[str]
    memory_ids: list[str]
    numbers: NDArray[np.void]
    """`tokens` is how many of the tokens are the memory's, and `length` how many of those are not stop words."""
    traits: NDArray[Any]
    tokens: NDArray[np.int64]

    @classmethod
    def of(cls, rows: Sequence[Row], texts: Sequence[str], analyser: Analyser, labels: dict[Labels, int]) -> Self:
        """Numbers the labels that `labels` lacks."""
        packed = list(map(analyser.tokens, texts))
        tokens = np.frombuffer(b"".join(packed), np.int64)
        numbers = np.array(
            [
                (*_times(row), _thread(row), labels.setdefault(row.labels, len(labels)), len(own) // 8, 0)
                for row, own in zip(rows, packed, strict=True)
            ],
            _NUMBERS,
        )
        if rows:
            numbers["length"] = np.add.reduceat(tokens & 1, numbers["tokens"].cumsum() - numbers["tokens"])
        handles, memory_ids = [row.handle for row in rows], [row.memory_id for row in rows]
        return cls(handles, memory_ids, numbers, traits_of(texts, analyser), tokens)

    def only(self, kept: Sequence[bool]) -> "Batch":
        if all(kept):
            return self
        mask = np.array(kept)
        handles, memory_ids = list(compress(self.handles, kept)), list(compress(self.memory_ids, kept))
        tokens = self.tokens[mask.repeat(self.numbers["tokens"])]
        return Batch(handles, memory_ids, self.numbers[mask], self.traits[mask], tokens)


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
    labels: dict[Labels, int]
    unread: list[Row]
    """Those whose content was missing or damaged."""
    attached: dict[object, Any] = field(default_factory=dict)
    """Things to cache with the partition, each with `nbytes`. They pass to the shelf that succeeds this one."""

    def __post_init__(self) -> None:
        self.serial = next(_serials)
        self.handles, self.memory_ids, self.numbers, self.traits, self.tokens = self.memories
        self.size = len(self.handles)
        self.token_ends = self.numbers["tokens"].cumsum()
        self._groups: dict[tuple[str, ...], Groups] = {}
        names = sum(map(len, self.handles)) + sum(map(len, self.memory_ids)) + 2 * _STRING_BYTES * self.size
        arrays = sum(each.nbytes for each in (self.numbers, self.traits, self.tokens, self.token_ends))
        self._own_bytes: int = _SHELF_BYTES + names + arrays + _LABELS_BYTES * (len(self.labels) + len(self.unread))

    @property
    def nbytes(self) -> int:
        return self._own_bytes + sum(int(each.nbytes) for each in self.attached.values())

    @cached_property
    def turning_points(self) -> NDArray[np.int64]:
        """The instants, in order, at which a memory starts or stops being current."""
        instants = np.concatenate([self.numbers["starts_at"], self.numbers["ends_at"]])
        return np.sort(instants[(instants > ALWAYS) & (instants < NEVER)])

    def grouped(self, *names: str) -> Groups:
        if names not in self._groups:
            values = list(map(attrgetter(*names), self.labels)) if names else [()] * len(self.labels)
            examples = dict(zip(values, self.labels, strict=True))
            numbers = {value: number for number, value in enumerate(examples)}
            of_labels = np.array([numbers[value] for value in values], np.int32)
            self._groups[names] = Groups(numbers, list(examples.values()), of_labels)
        return self._groups[names]

    def spread(self, groups: Groups, by_group: NDArray[Any]) -> NDArray[Any]:
        """Gives each memory its group's value."""
        spread: NDArray[Any] = by_group[groups.of_labels][self.numbers["labels"]]
        return spread


def joined(batches: Sequence[Batch]) -> Batch:
    handles: list[str] = []
    memory_ids: list[str] = []
    for batch in batches:
        handles += batch.handles
        memory_ids += batch.memory_ids
    arrays = (np.concatenate([getattr(batch, name) for batch in batches]) for name in ("numbers", "traits", "tokens"))
    return Batch(handles, memory_ids, *arrays)


def _times(row: Row) -> tuple[int, ...]:
    ends = [end for end in (row.expires_at, row.valid_to) if end is not None] if row.state == "active" else [ALWAYS]
    starts_at = ALWAYS if row.valid_from is None else row.valid_from
    return row.sequence, row.first_sequence, row.created_at, starts_at, min(ends, default=NEVER)


def _thread(row: Row) -> int:
    """Zero for a memory that is no turn of a conversation."""
    labels = row.labels
    return hash((labels.subject_kind, labels.subject_id, row.source_hash)) if labels.type == "episodic_event" else 0
