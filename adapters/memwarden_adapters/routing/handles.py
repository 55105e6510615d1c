"""A router's handle names each copy of a record, as in `r1|cloud=7f3a|local=09bc`. Ledgers store it."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

FORMAT = "r1"
# In this order. With no bar inside a member's handle, SQL can look for `mark_of` a member.
ESCAPES = (("%", "%25"), ("|", "%7C"), ("?", "%3F"))


class Key(NamedTuple):
    """Stands for a copy that may or may not have been made, and is known only by the record's key."""

    key: str


def mark_of(member: str) -> str:
    return f"|{member}="


def join(copies: Mapping[str, str | Key]) -> str:
    return FORMAT + "".join(mark_of(member) + _written(copies[member]) for member in sorted(copies))


def split(handle: str) -> dict[str, str | Key]:
    """Empty for what is not a router's handle."""
    version, *parts = handle.split("|")
    pairs = (part.partition("=") for part in parts) if version == FORMAT else ()
    return {member: Key(own[1:]) if own.startswith("?") else _unescaped(own) for member, _, own in pairs}


def _written(own: str | Key) -> str:
    return f"?{own.key}" if isinstance(own, Key) else reduce(lambda text, pair: text.replace(*pair), ESCAPES, own)


def _unescaped(own: str) -> str:
    return reduce(lambda text, pair: text.replace(pair[1], pair[0]), reversed(ESCAPES), own) if "%" in own else own
