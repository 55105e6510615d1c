"""CSV: finds the header, and makes a memory of each row."""

import csv
import difflib
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

from memwarden.protocol import Json

from . import cells
from .rows import LONGEST_ROW, BadRow, Row, TableOptions

_EXTRA_PREFIX = "csv:"
_TITLE_LINES = 50
_DELIMITERS = ",;\t|"
# With one column there is nothing to divide, and a spreadsheet that divides by semicolons leaves commas unquoted.
_NO_DELIMITER = "\x1f"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
_SHOWN_CHARACTERS = 60

_TEXTS = ("statement", "memory_id", "subject", "tenant")
_LABELS = ("subject_kind", "type", "scope", "sensitivity", "retention_policy")
_TIMES = ("created_at", "updated_at", "valid_from", "valid_to")
_KNOWN = frozenset({*_TEXTS, *_LABELS, *_TIMES, "ttl_seconds", "confidence"})
_ALIASES = {
    **dict.fromkeys(("subject_id", "user", "user_id"), "subject"),
    **{"id": "memory_id", "tenant_id": "tenant", "ttl": "ttl_seconds", "memory_type": "type"},
}
_BY_LETTERS = {name.replace("_", ""): _ALIASES.get(name, name) for name in (*_KNOWN, *_ALIASES)}
# Were one of these misspelt and kept as an extra, a memory would reach the wrong people, or outlive its time.
_PROTECTIVE = ("subject", "tenant", "scope", "sensitivity", "ttl_seconds")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    has_title: bool


def find_header(head: str) -> Header | None:
    """Of the first lines, the one with a statement column and the most other known columns."""
    lines = head.split("\n", _TITLE_LINES)[:_TITLE_LINES]
    declared = _DECLARED_DELIMITER.fullmatch(lines[0])
    candidates = []
    for number, line in enumerate(lines, 1):
        for delimiter in declared[1] if declared else _DELIMITERS:
            try:
                names = _column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            except (csv.Error, ValueError):
                continue
            if "statement" not in names:
                continue
            title = [above for above in lines[bool(declared) : number - 1] if re.search(r"\w", above)]
            # Under a line as wide as itself, it is more likely a row that happens to hold the word.
            is_below_a_row = any(above.strip(delimiter).count(delimiter) == len(names) - 1 > 0 for above in title)
            if len(_KNOWN.intersection(names)) > 1 or not is_below_a_row:
                candidates.append(Header(number, delimiter if names[1:] else _NO_DELIMITER, names, bool(title)))
    return max(candidates, key=lambda header: len(_KNOWN.intersection(header.names)), default=None)


def read_table(lines: Iterator[str], header: Header, options: TableOptions, notes: list[str]) -> Iterator[Row | BadRow]:
    if problems := list(_header_problems(header.names)):
        yield from (BadRow(header.line, problem) for problem in problems)
        return
    if header.has_title:
        notes.append(f"The header is on line {header.line}; the text above it was not imported.")
    if extras := [_EXTRA_PREFIX + name for name in header.names if name and name not in _KNOWN]:
        notes.append(f"Other columns are kept in each memory's extensions: {', '.join(extras)}.")
    readers = _cell_readers(options)
    csv.field_size_limit(LONGEST_ROW)
    table = csv.reader(islice(lines, header.line, None), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header.line + table.line_num + 1
        try:
            texts = [text.strip() for text in next(table)]
            if any(texts) and not _repeats_the_header(texts, header):
                memory = _memory(_values(texts, header, readers), header, options)
                yield Row(line, memory, is_undated="created_at" not in memory)
        except StopIteration:
            return
        except csv.Error as error:
            yield BadRow(line, f'is not CSV ({error}): put the cell in quotes, and write each " inside it as ""')
        except UnicodeError:
            raise
        except ValueError as error:
            yield BadRow(line, str(error))


def _column_names(headings: list[str]) -> list[str]:
    labels = (cells.label(heading) or heading.strip() for heading in headings)
    return [_BY_LETTERS.get(label.replace("_", ""), label) for label in labels]


def _header_problems(names: list[str]) -> Iterator[str]:
    absent = [name for name in _PROTECTIVE if name not in names]
    for name in filter(None, dict.fromkeys(names)):
        if names.count(name) > 1:
            yield f"two columns mean {name}: remove or rename one"
        elif name not in _KNOWN and (close := difflib.get_close_matches(name, absent, 1, 0.85)):
            yield f"the column {name} looks like {close[0]}: correct it, or give it a clearly different name"


def _repeats_the_header(texts: list[str], header: Header) -> bool:
    column = header.names.index("statement")
    is_likely = len(texts) == len(header.names) > 1 and texts[column].lower().endswith("statement")
    return is_likely and _column_names(texts) == header.names


def _cell_readers(options: TableOptions) -> dict[str, Callable[[str], Any]]:
    return {
        **dict.fromkeys(_LABELS, lambda text: cells.label(text) or text),
        **dict.fromkeys(_TIMES, partial(cells.moment, order=options.date_order)),
        "ttl_seconds": cells.whole_number,
        "confidence": cells.fraction,
    }


def _values(texts: list[str], header: Header, readers: dict[str, Callable[[str], Any]]) -> Json:
    names = header.names
    if len(texts) == 1 and sum(map(bool, names)) > 1:
        raise ValueError(f"has one cell, and the header has {len(names)}: remove the line, or add its other cells")
    values = {}
    for column, text in enumerate(texts):
        if not text:
            continue
        if column >= len(names) or not (name := names[column]):
            raise ValueError(
                f"cell {column + 1} has no heading: name its column, or quote the text that holds {header.delimiter!r}"
            )
        try:
            values[name] = readers[name](normalize("NFKC", text)) if name in readers else text
        except ValueError as error:
            raise ValueError(f"{name}: {text[:_SHOWN_CHARACTERS]!r} {error}") from None
    return values


def _memory(values: Json, header: Header, options: TableOptions) -> Json:
    if "statement" not in values:
        raise ValueError("statement: is empty")
    if "subject" in header.names and "subject" not in values and not options.is_subject_chosen:
        raise ValueError("subject: is empty: fill it in, or give --subject for such rows")
    memory: Json = {
        "subject": {"kind": values.pop("subject_kind", "user"), "id": values.pop("subject", options.subject)},
        "scope": values.pop("scope", "user"),
        "type": values.pop("type", "semantic_fact"),
        "content": {"statement": values.pop("statement")},
        "source": {"kind": "external", "ref": "csv"},
    }
    if "tenant" in values:
        memory["backend_ref"] = {"tenant_id": values.pop("tenant")}
    for name, value in sorted(values.items()):
        if name in _KNOWN:
            memory[name] = value
        else:
            memory.setdefault("extensions", {})[_EXTRA_PREFIX + name] = value
    return memory if "memory_id" in memory else {"memory_id": _derived_id(memory), **memory}


def _derived_id(memory: Json) -> str:
    """Stores hold these ids, so a change here would double the rows of every file that is imported again."""
    subject, statement = memory["subject"], memory["content"]["statement"]
    identity = [subject["kind"], subject["id"], memory["scope"], memory["type"], statement, memory.get("created_at")]
    return f"csv_{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]}"
