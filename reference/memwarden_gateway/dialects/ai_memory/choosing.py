"""Which entries answer a read, a search or a resume. Each function takes them oldest first."""

import posixpath
import re
from collections.abc import Sequence
from unicodedata import normalize

from .entries import DAY, is_bookmark, is_resolved, real_type
from .folder import BRANCHES
from .mapping import Known

BOOKMARK = "Latest bookmark"
_TIES = ("gotcha", "decision", "attempt", "preference", "note")
_RESUMED = 6
_ATTEMPTS_MATTER_FOR = 14 * DAY
_WORDS = re.compile(r"\w+").findall


def of_type(known: Sequence[Known], kind: str | None) -> list[Known]:
    return [each for each in known if kind is None or real_type(each.entry) == kind or each.entry["type"] == kind]


def containing(known: Sequence[Known], query: str | None) -> list[Known]:
    return [each for each in known if not query or any(_folded(query) in text for text in _texts(each))]


def tagged(known: Sequence[Known], tags: Sequence[str] | None) -> list[Known]:
    return [each for each in known if not tags or not {*tags}.isdisjoint(each.entry.get("tags", ()))]


def nearest_first(known: Sequence[Known], file: str | None) -> list[Known]:
    """The same file, then the same folder, then the newest."""

    def distance(each: Known) -> int:
        if not (file and (other := each.entry.get("file"))):
            return 2
        return 0 if other == file else 1 if posixpath.dirname(other) == posixpath.dirname(file) else 2

    newest_first = list(reversed(known))
    return sorted(newest_first, key=distance)


def best_first(known: Sequence[Known], query: str) -> list[Known]:
    asked = set(_folded(query).split())

    def score(each: Known) -> float:
        text = "\n".join(_texts(each))
        words = _WORDS(text)
        hits = [word for word in asked if word in text]
        return sum(3 + (1 if hit in words else 0.5 * any(word.startswith(hit) for word in words)) for hit in hits)

    def tie(each: Known) -> int:
        return _TIES.index(kind) if (kind := real_type(each.entry)) in _TIES else len(_TIES)

    scored = [(points, each) for each in reversed(known) if (points := score(each))]
    return [each for _, each in sorted(scored, key=lambda pair: (-pair[0], tie(pair[1])))]


def to_resume(known: Sequence[Known], file: str | None, now: int) -> dict[str, list[Known]]:
    unresolved = [each for each in known if not is_resolved(each.entry)]
    others = [each for each in unresolved if not is_bookmark(each.entry)]
    failed = [
        each
        for each in reversed(of_type(others, "attempt"))
        if each.entry.get("meta", {}).get("result") != "worked" and now - each.entry["ts"] <= _ATTEMPTS_MATTER_FOR
    ][:_RESUMED]
    return {
        BOOKMARK: [each for each in unresolved if is_bookmark(each.entry)][-1:],
        "Failed attempts": failed,
        "Recent": [each for each in nearest_first(others, file) if each not in failed][:_RESUMED],
        "Arrived through git, so check them before use": [
            each for each in reversed(unresolved) if each.origin.startswith(f"{BRANCHES}/")
        ][:_RESUMED],
    }


def _texts(known: Known) -> list[str]:
    """A redacted view's placeholder is not its text."""
    entry = known.entry
    texts = [entry["msg"], entry.get("file", ""), *entry.get("tags", ())] if known.is_raw else []
    return [_folded(text) for text in texts]


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()
