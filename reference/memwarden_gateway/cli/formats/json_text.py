"""JSON Lines, arrays and indented objects, one value at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from pydantic_core import from_json

from .rows import LONGEST_ROW, BadRow, Row, too_long

_CHUNK = 2**16
_SPACE = re.compile(r"\s*")
_PLACE = re.compile(r" at line \d+ column (\d+)$")


def read_json_lines(lines: Iterable[str]) -> Iterator[Row | BadRow]:
    for number, line in enumerate(lines, 1):
        if len(line) >= LONGEST_ROW:
            yield too_long(number)
            return
        # Files that were joined end to end keep their byte-order marks.
        if text := line.lstrip("\ufeff").rstrip():
            try:
                yield Row(number, from_json(text, allow_inf_nan=False), False, text)
            except ValueError as error:
                yield BadRow(number, "is not JSON: " + _PLACE.sub(r" at column \1", str(error)))


def read_json_values(head: str, rest: TextIO) -> Iterator[Row | BadRow]:
    """The members of arrays, and objects that stand alone. There is no going on after a syntax error."""
    window = _Window(head, rest)
    try:
        while mark := window.next_mark():
            if mark == "[":
                yield from _members(window)
            else:
                yield window.take_value()
    except _Unreadable as error:
        yield error.row


def _members(window: "_Window") -> Iterator[Row]:
    window.skip(1)
    while (mark := window.next_mark()) != "]":
        if not mark:
            raise _Unreadable(BadRow(window.line, "the file ends before the array's closing ]"))
        yield window.take_value()
        if (mark := window.next_mark()) == ",":
            window.skip(1)
        elif mark not in ("]", ""):
            raise _Unreadable(BadRow(window.line, "is not JSON: a comma or ] should come here"))
    window.skip(1)


class _Unreadable(Exception):
    def __init__(self, row: BadRow) -> None:
        self.row = row


class _Window:
    """Slides over the text and counts lines, which a streaming parser such as ijson does not report."""

    def __init__(self, head: str, rest: TextIO) -> None:
        self.line = 1
        self._text, self._at, self._rest = head, 0, rest
        self._decode = json.JSONDecoder().raw_decode

    def skip(self, count: int) -> None:
        self.line += self._text.count("\n", self._at, self._at + count)
        self._at += count

    def next_mark(self) -> str:
        """Moves past white space. The mark is empty at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self.skip(len(space[0]) if space else 0)
            if self._at < len(self._text) or not self._widen():
                return self._text[self._at : self._at + 1]

    def take_value(self) -> Row:
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # The value may only be cut off by the window's edge.
                line = self.line + self._text.count("\n", self._at, error.pos)
                is_cut_off = error.pos > len(self._text) - _CHUNK or error.msg.startswith("Unterminated")
                if is_cut_off and len(self._text) - self._at >= LONGEST_ROW:
                    raise _Unreadable(too_long(self.line)) from None
                if not (is_cut_off and self._widen()):
                    raise _Unreadable(BadRow(line, f"is not JSON: {error.msg.removesuffix(' at')}")) from None
            except (RecursionError, ValueError):
                raise _Unreadable(BadRow(self.line, "is nested too deeply, or holds too long a number")) from None
            else:
                row = Row(self.line, value)
                self.skip(end - self._at)
                return row

    def _widen(self) -> bool:
        more = self._rest.read(max(_CHUNK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
