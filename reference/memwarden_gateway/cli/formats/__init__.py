"""Reads a file of memories as a stream of rows. Its content decides the format, since extensions are often wrong."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TextIO

from .json_text import read_json_lines, read_json_values
from .rows import LONGEST_ROW, BadRow, Row, TableOptions
from .table import find_header, read_table

__all__ = ["BadRow", "Row", "TableOptions", "read_rows"]

_CHUNK = 2**16
_ARRAY = re.compile(r"\s*\[\s*[{\]]")
_INDENTED_OBJECT = re.compile(r'\s*\{[ \t]*(?:"[^\n]*[,{\[][ \t]*)?\n\s*"')
_OBJECT = re.compile(r'\s*\{\s*"')
_LATER_ARRAY_OR_INDENTED_OBJECT = re.compile(r"^(?:\[\s*\{|\{[ \t]*\n)", re.MULTILINE)
_A_LINE_WITH_AN_OBJECT = re.compile(r"^[ \t]*\{", re.MULTILINE)


def read_rows(text: TextIO, options: TableOptions, notes: list[str]) -> Iterator[Row | BadRow]:
    """`notes` collects what the user should know about how the file was read."""
    head = text.read(_CHUNK).removeprefix("\ufeff")
    if _ARRAY.match(head) or _INDENTED_OBJECT.match(head):
        return read_json_values(head, text)
    head += text.readline(LONGEST_ROW)
    lines = chain(io.StringIO(head), iter(partial(text.readline, LONGEST_ROW), ""))
    if not _OBJECT.match(head) and (header := find_header(head)):
        return read_table(lines, header, options, notes)
    if not _OBJECT.match(head) and (later := _LATER_ARRAY_OR_INDENTED_OBJECT.search(head)):
        line = head.count("\n", 0, later.start()) + 1
        return iter([BadRow(1, f"is not JSON: remove the text above line {line}")])
    if _A_LINE_WITH_AN_OBJECT.search(head) or not head.strip():
        return read_json_lines(lines)
    hint = " It holds NUL characters: if it is UTF-16, give --encoding utf-16-le." if "\0" in head else ""
    return iter([BadRow(1, f"this is neither JSON memories nor CSV with a column named statement.{hint}")])
