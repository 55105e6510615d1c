"""What every reader takes and yields."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

# In characters. No request could carry more, so a longer row is never held in memory.
LONGEST_ROW = 32 * 2**20

DateOrder: TypeAlias = Literal["dmy", "mdy"]


class Row(NamedTuple):
    line: int
    memory: Any
    is_undated: bool = False
    """The file gave no `created_at`, so the memory has none yet."""
    text: str = ""
    """The memory as JSON, where the file had it on one line."""


class BadRow(NamedTuple):
    line: int
    problem: str


@dataclass(frozen=True)
class TableOptions:
    subject: str
    """Of every row, in a table without that column."""
    is_subject_chosen: bool = False
    """The user named it, so it also fills blank cells."""
    date_order: DateOrder | None = None


def too_long(line: int) -> BadRow:
    return BadRow(line, f"is longer than {LONGEST_ROW:,} characters, so nothing after it was read")
