"""Which words of a text were removed and added."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# Chinese and Japanese put no spaces between words, so there each character is one.
_TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
# Matching can take cubic time. Past this many pairs of tokens, all between the first and last change counts as changed.
_MOST_PAIRS = 60_000


class Piece(NamedTuple):
    text: str
    is_changed: bool


def word_diff(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    """Each text in pieces, which join to give it again."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    start = _alike_at_start(old, new)
    end = _alike_at_start(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    kept = [(0, 0, start)]
    if len(removed) * len(added) <= _MOST_PAIRS:
        for in_old, in_new, size in SequenceMatcher(str.isspace, removed, added, autojunk=False).get_matching_blocks():
            # A space that two different phrases happen to share would only chop them up.
            if "".join(removed[in_old : in_old + size]).strip():
                kept.append((start + in_old, start + in_new, size))
    kept.append((len(old) - end, len(new) - end, end))
    return _pieces(old, [(at, size) for at, _, size in kept]), _pieces(new, [(at, size) for _, at, size in kept])


def _alike_at_start(old: list[str], new: list[str]) -> int:
    shorter = min(len(old), len(new))
    return next((at for at in range(shorter) if old[at] != new[at]), shorter)


def _pieces(tokens: list[str], kept: list[tuple[int, int]]) -> list[Piece]:
    pieces, reached = [], 0
    for at, size in kept:
        pieces += [Piece("".join(tokens[reached:at]), True), Piece("".join(tokens[at : at + size]), False)]
        reached = at + size
    return [piece for piece in pieces if piece.text]
