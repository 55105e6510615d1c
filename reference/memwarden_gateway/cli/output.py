"""What commands print. A memory's text is shown as text: never as markup, and never as terminal codes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import typer

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPED_WIDTH = 1000


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(message: str) -> None:
    print(printable(message))


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def fail(message: str, code: int = 1) -> NoReturn:
    warn(f"memwarden: {message}")
    raise typer.Exit(code)


def print_json(document: object) -> None:
    print(json.dumps(document), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, whole: Sequence[str] = ()) -> None:
    """Columns named in `whole` are never wrapped, so that an id can be copied."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, no_wrap=heading in whole, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)


def counted(number: int, one: str = "memory", several: str = "memories") -> str:
    return f"{number:,} {one if number == 1 else several}"


def listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {number:,}" for name, number in counts.items()).capitalize()


def short_time(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")


@contextmanager
def progress(label: str, total: int | None = None, *, is_wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function that moves a bar on. The bar is on standard error, and only if that is a terminal."""
    if not (is_wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn() if total else TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)
