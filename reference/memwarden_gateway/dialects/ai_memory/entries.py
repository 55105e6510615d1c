"""Reads an entry leniently, into one that is valid but for the length of its message."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

from memwarden.protocol import Json

from ...clock import read_iso_time
from .ids import derived_entry_id, well_formed

TYPES = ("gotcha", "decision", "attempt", "note", "detection", "pattern")
TOOLS = ("copilot", "cursor", "claude", "windsurf", "other")
LONGEST_MESSAGE = 500
DAY = 86_400_000

_OTHER_FIELDS = ("type", "msg", "ts", "id", "summary", "result", "agent")
_EPOCH, _MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_LAST_TS = (datetime(9999, 1, 1, tzinfo=UTC) - _EPOCH) // _MILLISECOND
_IS_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/").match


class UnreadableError(ValueError):
    """Says why a line is no entry, without quoting it."""


def parse_object(line: str) -> Json:
    try:
        found = json.loads(line)
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()
    except UnicodeError:
        raise UnreadableError("not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise UnreadableError("not JSON, or not one whole object on one line") from None
    if not isinstance(found, dict):
        raise UnreadableError("not a JSON object")
    return found


def read_entry(given: Json) -> tuple[Json, list[str]]:
    """The entry, and a remark on each field that it could not keep."""
    kind, msg = given.get("type"), given.get("msg") or given.get("summary")
    for name, value in (("type", kind), ("msg", msg)):
        if not (isinstance(value, str) and value.strip()):
            raise UnreadableError(f"{name} is missing, empty or not text")
    kind, ts, given_id = str(kind).strip().lower(), milliseconds(given.get("ts")), given.get("id")
    entry_id = derived_entry_id(ts, str(msg)) if given_id in (None, "") else well_formed(str(given_id).strip())
    fields, remarks = optional_fields(given)
    if unknown := [name for name in given if name not in (*_OPTIONAL, *_OTHER_FIELDS)]:
        remarks.append(f"{shortened(', '.join(unknown), 100)} is left out, since only meta can hold other fields")
    meta = {} if kind in TYPES else {"subtype": kind}
    # Old lines have these at the top.
    meta |= {name: given[name] for name in ("result", "agent") if isinstance(given.get(name), str)}
    if (tool := fields.get("tool") or meta.get("agent", "")).lower() in TOOLS:
        fields["tool"] = tool.lower()
    elif "tool" in fields:
        fields["tool"], meta["agent"] = "other", tool
    if meta:
        fields["meta"] = meta | fields.get("meta", {})
    return {"type": kind if kind in TYPES else "note", "msg": msg, "ts": ts, "id": entry_id, **fields}, remarks


def optional_fields(given: Json) -> tuple[Json, list[str]]:
    fields, remarks = {}, []
    for name, (read, wanted) in _OPTIONAL.items():
        if given.get(name) in (None, "", [], {}):
            continue
        if (value := read(given[name])) is None:
            remarks.append(f"{name} is left out, since it is not {wanted}")
        else:
            fields[name] = value
    return fields, remarks


def milliseconds(value: object) -> int:
    """Of a number, or of an ISO 8601 time, which is in UTC unless it says otherwise."""
    ts = _number(value)
    if ts is None and isinstance(value, str):
        with suppress(ValueError):
            ts = (read_iso_time(value.strip()) - _EPOCH) // _MILLISECOND
    if ts is None or not 0 <= ts <= _LAST_TS:
        raise UnreadableError("ts is neither Unix milliseconds nor an ISO 8601 time since 1970")
    return int(ts)


def moment_of(ts: int) -> datetime:
    return _EPOCH + ts * _MILLISECOND


def relative_path(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    path = value.replace("\\", "/")
    return None if _IS_ABSOLUTE(path) or ".." in path.split("/") else str(PurePosixPath(path))


def real_type(entry: Json) -> str:
    subtype = entry.get("meta", {}).get("subtype")
    return subtype if entry["type"] == "note" and isinstance(subtype, str) else str(entry["type"])


def is_bookmark(entry: Json) -> bool:
    return entry["type"] == "note" and "bookmark" in entry.get("tags", ())


def is_resolved(entry: Json) -> bool:
    return bool(entry.get("meta", {}).get("resolved"))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _number(value: object) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,20}(\.[0-9]+)?\s*", value):
        return float(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _line(value: object) -> int | None:
    number = _number(value)
    return int(number) if number and 1 <= number < 2**53 and number == int(number) else None


def _confidence(value: object) -> float | None:
    number = _number(value)
    return number if number is not None and 0 <= number <= 1 else None


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _texts(value: object, change: Callable[[str], str] = str) -> list[str] | None:
    items = [value] if isinstance(value, str) else value
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        return None
    return list(dict.fromkeys(change(item) for item in items if item.strip())) or None


_OPTIONAL: dict[str, tuple[Callable[[object], Any], str]] = {
    "file": (relative_path, "a path inside the project, relative to it"),
    "line": (_line, "a whole number from 1"),
    "function": (_text, "text"),
    "tags": (_texts, "a list of words"),
    "related": (lambda value: _texts(value, well_formed), "a list of ids"),
    "source": (_text, "text"),
    "session": (_text, "text"),
    "tool": (_text, "text"),
    "confidence": (_confidence, "a number from 0 to 1"),
    "meta": (lambda value: value if isinstance(value, dict) else None, "an object"),
}
