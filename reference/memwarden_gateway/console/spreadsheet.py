"""CSV whose cells a spreadsheet shows, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

BYTE_ORDER_MARK = "\ufeff".encode()
"""Without it, Excel does not read a file as UTF-8."""

# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell inside one of ours.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])|^(?=[\t\r\n])""")
# Excel holds 32,767 UTF-16 units in a cell, and puts the rest in a new row, where it could begin a formula.
_CELL_CHARACTERS = 16_000
_CUT = " [cut short: JSON Lines has it all]"


def csv_rows(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode()


def _as_text(cell: object) -> str:
    text = _FORMULA.sub("'", "" if cell is None else str(cell))
    return text[:_CELL_CHARACTERS] + _CUT if len(text) > _CELL_CHARACTERS else text
