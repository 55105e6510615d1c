"""Where each rule stands in a policy's text. Cedar's Python binding reports no positions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Python takes four separators for white space that Cedar does not.
_PIECES = re.compile(r'(?P<blank>//[^\r\n]*|[^\S\x1c-\x1f]+)|"(?:[^"\\]|\\.)*+"|[^\s";/]+|.', re.DOTALL)


class Rule(NamedTuple):
    line: int
    text: str


def split_rules(text: str) -> dict[str, Rule]:
    """By the names that Cedar gives them: policy0, policy1 and so on."""
    return {f"policy{place}": rule for place, rule in enumerate(_rules(text))}


def _rules(text: str) -> Iterator[Rule]:
    start, line, first_line = None, 1, 1
    for piece in _PIECES.finditer(text):
        if start is None and not piece["blank"]:
            start, first_line = piece.start(), line
        if piece[0] == ";":
            yield Rule(first_line, text[start : piece.end()])
            start = None
        line += piece[0].count("\n")
    if start is not None:
        yield Rule(first_line, text[start:])
