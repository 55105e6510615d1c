"""Checks a whole file, then sends it."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ..formats import BadRow, Row, TableOptions, read_rows
from ..output import counted, fail, print_json, progress, warn
from .staging import Staging

_STEP = 1000


def stage_file(staging: Staging, file: Path, encoding: str, options: TableOptions, *, as_json: bool) -> None:
    """Ends the command unless every row is good."""
    name = "Standard input" if str(file) == "-" else str(file)
    notes: list[str] = []
    try:
        with _open(file) as stream, io.TextIOWrapper(stream, encoding=encoding) as text:
            staging.add(_with_progress(read_rows(text, options, notes)))
    except UnicodeError:
        fail(f"{name} is not {encoding.removesuffix('-sig')} text: give --encoding, such as cp1252 or utf-16", 2)
    except LookupError:
        fail(f"--encoding: no text encoding is called {encoding!r}", 2)
    except OSError as error:
        fail(f"Cannot read {name}: {error.strerror}", 2)
    staging.finish()
    if staging.problem_count:
        _refuse(staging, name, as_json)
    staging.require_clear_tenants()
    for note in notes + [staging.describe_repeats()] * bool(staging.repeats):
        warn(note)


def _open(file: Path) -> BinaryIO:
    return sys.stdin.buffer if str(file) == "-" else file.open("rb")


def _with_progress(rows: Iterator[Row | BadRow]) -> Iterator[Row | BadRow]:
    with progress("Checking") as advance:
        for number, row in enumerate(rows, 1):
            yield row
            if number % _STEP == 0:
                advance(_STEP)


def _refuse(staging: Staging, name: str, as_json: bool) -> None:
    problems = sorted(staging.problems, key=lambda problem: problem.line)
    for problem in problems:
        warn(f"line {problem.line}: {problem.text}")
    if as_json:
        listed = [{"line": problem.line, "problem": problem.text} for problem in problems]
        print_json({"imported": 0, "problem_count": staging.problem_count, "problems": listed})
    shown = f", of which {len(problems)} are shown" if staging.problem_count > len(problems) else ""
    fail(f"{name} has {counted(staging.problem_count, 'problem', 'problems')}{shown}. Nothing was imported.", 2)
