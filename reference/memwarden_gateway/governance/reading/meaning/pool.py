"""A partition's vectors, cached with its shelf."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ....embedding import Vectors
from ..ranking.shelf import Shelf

Load: TypeAlias = Callable[[Sequence[str]], Awaitable[Mapping[str, Vectors | None]]]
Mask: TypeAlias = NDArray[np.bool_]

_IDS_A_READ = 1000
_LIGHT_NUMBERS = 1_000_000
_HANDLE_BYTES = 100
# The first two rows stand in for a memory with no vector, and for one that has changed since its shelf was made.
_NONE, _CHANGED = 0, 1
_RESERVED = 2


class Pool:
    """Rows are only ever added, so a thread may read the matrix while it grows, and a write copies nothing."""

    def __init__(self, dimensions: int) -> None:
        self._matrix = np.zeros((_RESERVED, dimensions), np.float32)
        self._matrix[_NONE] = np.nan
        self._used = _RESERVED
        self._row_of: dict[str, int] = {}
        self._serial = -1
        self._rows = np.zeros(0, np.intp)
        """For each memory of the shelf with that serial."""
        self._lock = asyncio.Lock()

    @property
    def nbytes(self) -> int:
        return self._matrix.nbytes + self._rows.nbytes + _HANDLE_BYTES * len(self._row_of)

    async def cosines(self, shelf: Shelf, query: Vectors, load: Load, owed_among: Callable[[Mask], Mask]) -> Vectors:
        """Only the vectors that are owed are looked for a second time."""
        async with self._lock:
            is_new = shelf.serial != self._serial
            if is_new:
                self._align(shelf)
            lacking = self._rows == _NONE
            if lacking.any():
                await self._load(shelf, (lacking if is_new else owed_among(lacking)).nonzero()[0].tolist(), load)
            matrix, rows = self._matrix[: self._used], self._rows.copy()
        by_row = matrix @ query if matrix.size <= _LIGHT_NUMBERS else await asyncio.to_thread(np.dot, matrix, query)
        cosines: Vectors = by_row[rows]
        return cosines

    def _align(self, shelf: Shelf) -> None:
        self._serial, known = shelf.serial, self._row_of.get
        rows = self._rows = np.array([known(handle, _NONE) for handle in shelf.handles], np.intp)
        (live,) = rows.nonzero()
        if 4 * live.size < 3 * (self._used - _RESERVED):
            self._matrix = np.concatenate([self._matrix[:_RESERVED], self._matrix[rows[live]]])
            self._used = len(self._matrix)
            rows[live] = np.arange(_RESERVED, self._used)
            self._row_of = {shelf.handles[place]: row for row, place in enumerate(live.tolist(), _RESERVED)}

    async def _load(self, shelf: Shelf, places: list[int], load: Load) -> None:
        for start in range(0, len(places), _IDS_A_READ):
            step = places[start : start + _IDS_A_READ]
            found = await load([shelf.memory_ids[place] for place in step])
            for done, place in enumerate(step, start):
                handle = shelf.handles[place]
                if handle not in found:
                    self._rows[place] = _CHANGED
                elif (vector := found[handle]) is not None and vector.size == self._matrix.shape[1]:
                    self._rows[place] = self._row_of[handle] = self._add(vector, len(places) - done)

    def _add(self, vector: Vectors, to_come: int) -> int:
        if self._used == len(self._matrix):
            grown = np.empty((self._used + max(to_come, self._used // 8), vector.size), np.float32)
            grown[: self._used] = self._matrix
            self._matrix = grown
        self._matrix[self._used] = vector
        self._used += 1
        return self._used - 1
