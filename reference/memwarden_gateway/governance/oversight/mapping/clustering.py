"""Groups memories by Louvain's method: each joins the neighbours that it is tied to more than chance would give."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from .likeness import Matrix

UNRELATED = -1
_MOST_TOPICS = 20
_MOST_SWEEPS = 8
# Higher makes smaller topics. Among many memories chance likenesses add up, and would join them all into one.
_RESOLUTION, _MORE_FOR_EACH_MEMORY = 1.0, 0.00015


def topics(near: Matrix, alike: Matrix) -> NDArray[np.intp]:
    """Each memory's topic, numbered from the largest. Near neighbours make the seeds, and all likeness joins them."""
    resolution = _RESOLUTION + _MORE_FOR_EACH_MEMORY * len(near)
    groups = _communities(near, resolution)
    while groups.size:
        joined = _communities(between(alike, groups), resolution)
        if joined.max() == groups.max():
            break
        groups = joined[groups]
    sizes = np.bincount(groups)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_TOPICS]
    largest = largest[sizes[largest] > 1]
    numbers = np.full(sizes.size, UNRELATED)
    numbers[largest] = np.arange(largest.size)
    return numbers[groups]


def between(alike: Matrix, groups: NDArray[np.intp]) -> Matrix:
    """The sum of likeness from each group to each. Every number up to the highest must be in use."""
    order = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[order], np.arange(groups.max() + 1))
    return np.add.reduceat(np.add.reduceat(alike[order], starts)[:, order], starts, axis=1)


def _communities(weights: Matrix, resolution: float) -> NDArray[np.intp]:
    degrees = weights.sum(axis=1, dtype=np.float64).tolist()
    chance = resolution / (sum(degrees) or 1)
    ties = [list(zip((others := row.nonzero()[0]).tolist(), row[others].tolist(), strict=True)) for row in weights]
    home, totals = list(range(len(ties))), degrees.copy()
    for _ in range(_MOST_SWEEPS):
        before = home.copy()
        for node, degree in enumerate(degrees):
            pull = defaultdict(float, {home[node]: 0.0})
            for other, weight in ties[node]:
                if other != node:
                    pull[home[other]] += weight
            totals[home[node]] -= degree
            gains = {group: weight - totals[group] * degree * chance for group, weight in pull.items()}
            home[node] = max(gains, key=gains.__getitem__)
            totals[home[node]] += degree
        if home == before:
            break
    return np.unique(np.array(home, np.intp), return_inverse=True)[1]
