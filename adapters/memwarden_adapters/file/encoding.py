"""The contents of a record's file."""

from contextlib import suppress

from pydantic_core import from_json, to_json

from ..interface import Record

FORMAT = 1

# Indenting deep nesting can multiply a body's size by a hundred.
_MOST_GROWTH = 8


def encode(record: Record) -> bytes:
    """The body is indented with the rest if compacting it again gives the same bytes. Otherwise it is a string."""
    head = {"format": FORMAT, "memory_id": record.memory_id, "text": record.text}
    quoted = to_json({**head, "body_text": record.body}, indent=2) + b"\n"
    with suppress(ValueError):
        indented = to_json({**head, "body": from_json(record.body)}, indent=2) + b"\n"
        if len(indented) <= _MOST_GROWTH * len(quoted) and body_of(indented) == record.body:
            return indented
    return quoted


def body_of(contents: bytes) -> str | None:
    """None if the file is damaged."""
    with suppress(ValueError):
        match from_json(contents, cache_strings="keys"):
            case {"format": 1, "body": body}:
                return to_json(body).decode()
            case {"format": 1, "body_text": str(text)}:
                return text
    return None
