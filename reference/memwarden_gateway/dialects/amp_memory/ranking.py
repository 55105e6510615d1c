"""Orders a search's results as amp-memory does, and pads each with its neighbours."""

import math
import re
from typing import NamedTuple

from memwarden.protocol import Json

from ...clock import SECOND, parse_time
from ..views import redaction_of
from .rows import last_accessed, type_of

_RECENCY_WEIGHT = 0.1
_RECENCY_TIME_CONSTANT = 7 * 24 * 3600 * SECOND
# What could start a line, or move a terminal's cursor.
_CONTROLS = re.compile("[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029]")


class Hit(NamedTuple):
    view: Json
    score: float

    def as_line(self) -> str:
        text = _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), self.view["consumable_text"])
        if redaction := redaction_of(self.view):
            text = f"({redaction}) {text}"
        return f"[{type_of(self.view)}] {text} (Score: {self.score:.4f})"


def ranked(results: list[Json], now: int | None) -> list[Hit]:
    """Without `now`, recency plays no part."""
    hits = [Hit(view, view.get("score", 0) + (0 if now is None else _recency(view, now))) for view in results]
    return sorted(hits, key=lambda hit: -hit.score)


def padded(anchors: list[Hit]) -> list[Hit]:
    """An anchor within another's window is shown there, and still has its own score and its own window."""
    own_scores = {_id_of(anchor.view): anchor.score for anchor in anchors}
    hits: dict[str, Hit] = {}
    for anchor, score in anchors:
        for view in (*anchor.get("before", ()), anchor, *anchor.get("after", ())):
            hits.setdefault(_id_of(view), Hit(view, own_scores.get(_id_of(view), score)))
    return list(hits.values())


def _recency(view: Json, now: int) -> float:
    age = max(0, now - parse_time(last_accessed(view)))
    return _RECENCY_WEIGHT * math.exp(-age / _RECENCY_TIME_CONSTANT)


def _id_of(view: Json) -> str:
    return str(view["memory"]["memory_id"])
