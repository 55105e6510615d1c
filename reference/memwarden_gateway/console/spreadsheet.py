"""CSV whose cells a spreadsheet shows, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

BYTE_ORDER_MARK = "\ufeff".encode()
"""Without it, Excel does not read a file as UTF-8."""

# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell inside one of ours.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])|^(?=[\t\r\n])""")


def csv_rows(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    cells = ([_FORMULA.sub("'", "" if cell is None else str(cell)) for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(cells)
    return text.getvalue().encode()
