"""The memories that one caller may find, in the order of their conversations. Ranking sees nothing else."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Clause

from .shelf import Shelf
from .visible import RAW

T = TypeVar("T")

# With room for what scoring derives.
_BYTES_A_ROW = 120
_LONG_PHRASE = 8


class Layout:
    """The order of a corpus. It refers to no shelf, so caching it keeps none alive."""

    def __init__(self, shelves: Sequence[Shelf], verdicts: NDArray[np.int8]) -> None:
        self.serials = [shelf.serial for shelf in shelves]

        def column(name: str) -> NDArray[Any]:
            return np.concatenate([shelf.numbers[name] for shelf in shelves])

        visible, created_at = np.flatnonzero(verdicts), column("created_at")
        threads = column("thread") * (verdicts == RAW)
        # Places run through the shelves, one after another.
        self.places = visible[np.lexsort((column("first_sequence")[visible], created_at[visible], threads[visible]))]
        self.size = len(self.places)
        # A hidden memory's row is one past the last.
        self.rows = np.full(len(verdicts), self.size)
        self.rows[self.places] = np.arange(self.size)
        threads = threads[self.places]
        self.threads = ((np.diff(threads, prepend=0) != 0) | (threads == 0)).cumsum() - 1
        self.created_at = created_at[self.places]
        self.sequences = column("sequence")[self.places]
        self.lengths = column("length")[self.places]
        self.traits = np.concatenate([shelf.traits for shelf in shelves])[self.places]
        self.derived: dict[object, Any] = {}
        self.nbytes = 2000 + len(verdicts) * _BYTES_A_ROW


class Corpus:
    """A row for each memory. `threads` counts up from 0; only raw turns of one conversation share a number."""

    def __init__(self, shelves: Sequence[Shelf], layout: Layout) -> None:
        self._shelves = shelves
        self._layout = layout
        self.size = layout.size
        self.lengths, self.created_at = layout.lengths, layout.created_at
        self.threads, self.traits = layout.threads, layout.traits

    def counts(self, clauses: Sequence[Clause]) -> NDArray[np.float32]:
        """How often each memory holds each clause."""
        width, first_place = self.size + 1, 0
        cells = [np.empty(0, np.intp)]
        for shelf in self._shelves if clauses else ():
            found = [_starts(shelf.tokens, clause) for clause in clauses]
            places = shelf.token_ends.searchsorted(np.concatenate(found), "right")
            line_starts = np.arange(0, len(clauses) * width, width).repeat(list(map(len, found)))
            cells.append(self._layout.rows[first_place:][places] + line_starts)
            first_place += shelf.size
        counts = np.bincount(cells[1] if len(cells) == 2 else np.concatenate(cells), minlength=len(clauses) * width)
        return counts.reshape(len(clauses), width)[:, :-1].astype(np.float32)

    def derived(self, function: Callable[["Corpus"], T]) -> T:
        """`function(self)`, remembered for as long as the corpus stays the same."""
        known = self._layout.derived
        value: T = known[function] if function in known else known.setdefault(function, function(self))
        return value

    def in_rows(self, by_shelf: Sequence[NDArray[Any]]) -> NDArray[Any]:
        rows: NDArray[Any] = np.concatenate(by_shelf)[self._layout.places]
        return rows

    def best(self, scores: NDArray[Any], limit: int) -> list[int]:
        """The rows with the highest scores above zero, and the last written first among equals."""
        lowest = np.partition(scores, -limit)[-limit] if limit < self.size else 0
        (rows,) = (scores >= lowest if lowest > 0 else scores > 0).nonzero()
        order = np.lexsort((self._layout.places[rows], self._layout.sequences[rows], scores[rows]))
        best: list[int] = rows[order[: -limit - 1 : -1]].tolist()
        return best

    def locate(self, rows: Sequence[int]) -> list[tuple[Shelf, int]]:
        """The shelf of each row, and its place there."""
        found = []
        for place in self._layout.places.take(rows).tolist():
            for shelf in self._shelves:
                if place < shelf.size:
                    found.append((shelf, place))
                    break
                place -= shelf.size
        return found


def passes_for(clauses: Sequence[Clause]) -> int:
    """About how often, at worst, counting them reads all the tokens."""
    return sum(min(len(clause.tokens), _LONG_PHRASE) for clause in clauses)


def _starts(tokens: NDArray[np.int64], clause: Clause) -> NDArray[np.intp]:
    """Where the clause's tokens stand in a row. The last token of all is in no phrase, so none runs off the end."""
    wanted = clause.tokens
    if len(wanted) > _LONG_PHRASE:
        # Narrowing down token by token would take the phrase's length times the text's.
        gaps = np.array(list(map(len, tokens.tobytes().split(clause.packed)[:-1])), np.intp)
        ends: NDArray[np.intp] = (gaps // tokens.itemsize + len(wanted)).cumsum()
        return ends - len(wanted)
    starts: NDArray[np.intp] = (tokens == wanted[0]).nonzero()[0]
    for distance, token in enumerate(wanted[1:], 1):
        if not starts.size:
            break
        starts = starts[tokens[starts + distance] == token]
    return starts
