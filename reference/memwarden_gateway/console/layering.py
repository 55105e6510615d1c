"""Lays a directed graph out in rows, so that most arrows point down and few cross."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import accumulate, combinations, pairwise
from statistics import fmean

_GAP = 22
_ROW_GAP = 26
_SWEEPS = 8


@dataclass(eq=False)
class Slot:
    """The room for a node, for a label, or for an arrow that passes through a row. `x` and `y` are its centre."""

    width: float = 0
    height: float = 0
    room_beside: float = 0
    """Kept free on its right."""
    x: float = 0
    y: float = 0
    row_height: float = 0
    above: list["Slot"] = field(default_factory=list)
    below: list["Slot"] = field(default_factory=list)


def lay_out(nodes: Sequence[Slot], edges: Sequence[tuple[Slot, Slot, Slot]]) -> list[list[Slot]]:
    """Places every slot. An edge is its source, label and destination, and its route is returned in that direction."""
    depth = _depths(nodes, [(source, dest) for source, _, dest in edges])
    rows: list[list[Slot]] = [[] for _ in range(2 * max(depth.values()) + 1)]
    for node in nodes:
        rows[2 * depth[node]].append(node)
    routes = []
    for source, label, dest in edges:
        top, bottom = sorted((source, dest), key=depth.__getitem__)
        between = rows[2 * depth[top] + 1 : 2 * depth[bottom]]
        # Labels have the odd rows to themselves.
        passing = [label if place == len(between) // 4 * 2 else Slot() for place in range(len(between))]
        for row, slot in zip(between, passing, strict=True):
            row.append(slot)
        route = [top, *passing, bottom]
        for upper, lower in pairwise(route):
            upper.below.append(lower)
            lower.above.append(upper)
        routes.append(route if top is source else route[::-1])
    _place(_untangled(rows))
    return routes


def _depths(nodes: Sequence[Slot], edges: Sequence[tuple[Slot, Slot]]) -> dict[Slot, int]:
    finished: dict[Slot, int] = {}

    def walk(node: Slot) -> None:
        finished[node] = -1
        for source, dest in edges:
            if source is node and dest not in finished:
                walk(dest)
        finished[node] = max(finished.values()) + 1

    for node in nodes:
        if node not in finished:
            walk(node)
    # A depth-first walk finishes an edge's destination first, unless the edge closes a cycle. Those are turned round.
    parents: dict[Slot, list[Slot]] = {node: [] for node in nodes}
    children = defaultdict(list)
    for edge in edges:
        child, parent = sorted(edge, key=finished.__getitem__)
        parents[child].append(parent)
        children[parent].append(child)
    depth: dict[Slot, int] = {}
    for node in TopologicalSorter(parents).static_order():
        depth[node] = max((depth[parent] + 1 for parent in parents[node]), default=0)
    for node in nodes[1:]:
        if children[node] and not parents[node]:
            depth[node] = min(depth[child] for child in children[node]) - 1
    return depth


def _untangled(rows: list[list[Slot]]) -> list[list[Slot]]:
    def number(row: list[Slot]) -> None:
        for place, slot in enumerate(row):
            slot.x = place - len(row) / 2

    tried = []
    for row in rows:
        number(row)
    for sweep in range(_SWEEPS):
        for row in rows[::-1] if sweep % 2 else rows:
            row[:] = sorted(row, key=lambda slot: _middle(slot, slot.below if sweep % 2 else slot.above))
            number(row)
        tried.append((sum(map(_crossings, rows)), [row.copy() for row in rows]))
    return min(tried, key=lambda attempt: attempt[0])[1]


def _middle(slot: Slot, neighbours: list[Slot]) -> float:
    return fmean(each.x for each in neighbours) if neighbours else slot.x


def _crossings(row: list[Slot]) -> int:
    ends = [(slot.x, lower.x) for slot in row for lower in slot.below]
    return sum((one[0] - other[0]) * (one[1] - other[1]) < 0 for one, other in combinations(ends, 2))


def _place(rows: list[list[Slot]]) -> None:
    top = 0.0
    for row in rows:
        height = max((slot.height for slot in row), default=0)
        for slot in row:
            slot.x, slot.y, slot.row_height = 0, top + height / 2, height
        top += height + _ROW_GAP
    for sweep in range(4 * _SWEEPS):
        for row in rows[::-1] if sweep % 2 else rows:
            _spread(row, [_middle(slot, slot.above + slot.below) for slot in row])


def _spread(row: list[Slot], wanted: list[float]) -> None:
    """As near to `wanted` as the slots can be without touching. Neighbours that would touch move as one block."""
    steps = ((left.width + right.width) / 2 + left.room_beside + _GAP for left, right in pairwise(row))
    offsets = list(accumulate(steps, initial=0.0))
    blocks: list[list[float]] = []
    for x, offset in zip(wanted, offsets, strict=False):
        blocks.append([x - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    starts = (fmean(block) for block in blocks for _ in block)
    for slot, start, offset in zip(row, starts, offsets, strict=False):
        slot.x = start + offset
