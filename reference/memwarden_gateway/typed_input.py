"""Reads what a person types, at the command line or in the console. A `ValueError` reads on from the field's name."""

import json
from contextlib import suppress
from typing import Any

from .clock import format_time, read_iso_time
from .settings.periods import parse_length

# The action of the request in which a question is usually put to policy. For the others it is `read`.
_USUAL_ACTIONS = {
    **{name: name for name in ("write", "update", "expire", "revoke", "delete", "purge", "search")},
    **dict.fromkeys(("lower_sensitivity", "review", "restore", "recover", "legal_hold"), "update"),
    "erase": "purge",
}


def usual_action(question: str) -> str:
    return _USUAL_ACTIONS.get(question, "read")


def moment(text: str, now: int) -> str:
    """A date or time, in UTC unless it says otherwise, or a period before `now`."""
    with suppress(ValueError, OverflowError):
        return read_iso_time(text.strip()).isoformat()
    with suppress(ValueError):
        if (length := parse_length(text)) is not None:
            return format_time(now - length)
    raise ValueError("takes a date or time such as 2030-01-31 or 2030-01-31T09:00+01:00, or a period such as 2h")


def edits(patch: str | None, statement: str | None) -> dict[str, Any] | None:
    """The patch of an update, from its JSON and a new statement."""
    try:
        found = json.loads(patch or "{}")
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not JSON: {error}") from None
    if not (isinstance(found, dict) and isinstance(found.get("content", {}), dict)):
        raise ValueError('must be a JSON object, such as {"confidence": 0.5}, and so must its content')
    if statement is not None:
        found["content"] = {**found.get("content", {}), "statement": statement}
    return found or None
