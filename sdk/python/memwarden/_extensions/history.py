"""A memory's versions and lineage, and recovery from a bad run."""

from __future__ import annotations

from .._calling import Calling


class HistoryOperations(Calling):
    pass
