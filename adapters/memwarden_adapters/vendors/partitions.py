"""Vendors take one partition's records at a time."""

from collections import defaultdict
from collections.abc import Iterable

from ..interface import Record


def by_partition(records: Iterable[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        groups[record.partition].append(record)
    return groups
