"""Makes one ranking of several."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

Fusion: TypeAlias = Literal["rrf", "max", "weighted"]

_K = 60


class Placing(NamedTuple):
    rank: int
    """From 1. Equal scores share one."""
    score: float
    """From 0 to 1."""
    member: str


Placings: TypeAlias = dict[str, Placing]
"""By memory id, best first."""


def placings(scored: Iterable[tuple[str, float, str]], *, is_normalized: bool) -> Placings:
    """Takes memory ids with their scores and members. Scores on a backend's own scale become shares of its best."""
    placed: Placings = {}
    ordered = sorted(scored, key=lambda each: -each[1])
    rank, last = 0, None
    for memory_id, score, member in ordered:
        if memory_id not in placed:
            rank, last, best = rank if score == last else len(placed) + 1, score, ordered[0][1]
            share = score if is_normalized else score / best if best > 0 else 1 / (1 + best - score)
            placed[memory_id] = Placing(rank, min(max(share, 0.0), 1.0), member)
    return placed


def fuse(fusion: Fusion, rankings: Mapping[str, Placings], weights: Mapping[str, float]) -> Placings:
    """Means, over the backends that found the memory. So a mirror neither lifts it, nor sinks it by missing it."""
    heaviest = max(weights.values())
    scored = []
    for memory_id in dict.fromkeys(memory_id for ranking in rankings.values() for memory_id in ranking):
        found = {name: ranking[memory_id] for name, ranking in rankings.items() if memory_id in ranking}
        if fusion == "rrf":
            score = sum((_K + 1) / (_K + each.rank) for each in found.values()) / len(found)
        elif fusion == "weighted":
            score = sum(weights[name] / heaviest * each.score for name, each in found.items()) / len(found)
        else:
            score = max(each.score for each in found.values())
        scored.append((memory_id, score, min(found.values(), key=lambda each: each.rank).member))
    return placings(scored, is_normalized=True)
