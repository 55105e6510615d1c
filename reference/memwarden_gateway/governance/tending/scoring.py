"""How much a short-term memory deserves to be kept."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import structlog

from memwarden.protocol import Memory

from ...policy.imported import import_named
from ...settings import SettingsError

PROMOTED_FROM = 0.6
_RECALLS_THAT_COUNT = 5
_FRESH_FOR_SECONDS = 3600

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class ShortTermMemory:
    """What a scorer is given."""

    memory: Memory
    importance: float
    is_flagged: bool
    recall_count: int
    age_seconds: float


Scorer: TypeAlias = Callable[[ShortTermMemory], float]


def default_score(item: ShortTermMemory) -> float:
    use, freshness = min(1, item.recall_count / _RECALLS_THAT_COUNT), max(0, 1 - item.age_seconds / _FRESH_FOR_SECONDS)
    # Rounded, so that a sum of exactly 0.6 is not lost to floating point.
    return round(0.5 * item.importance + 0.2 * use + 0.2 * freshness + 0.1 * item.is_flagged, 9)


@cache
def scorer_at(path: str | None) -> Scorer:
    if path is None:
        return default_score
    scorer: Scorer = import_named("--consolidate-scorer", path)
    try:
        inspect.signature(scorer).bind(None)
    except (TypeError, ValueError):
        raise SettingsError(f"--consolidate-scorer {path} must be callable with one argument") from None
    if inspect.iscoroutinefunction(scorer):
        raise SettingsError(f"--consolidate-scorer {path} is async, but a scorer must answer at once")
    return scorer


def score(scorer: Scorer, item: ShortTermMemory) -> float:
    try:
        if math.isnan(value := scorer(item)):
            raise ValueError
        return min(1.0, max(0.0, float(value)))
    except (Exception, SystemExit) as error:
        log.error("the consolidation scorer failed", cause=type(error).__name__)
        return 0.0
