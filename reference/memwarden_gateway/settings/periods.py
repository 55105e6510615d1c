"""Lengths of time, and retention's lists of them, such as `365d, type:episodic_event=90d, label:ephemeral=1d`."""

import re
from typing import Annotated, NamedTuple, TypeAlias, get_args

from pydantic import AfterValidator, BeforeValidator

from ..clock import SECOND

DEFAULT = "default"

_NEVER = "never"
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_LENGTH = re.compile(r"([0-9]{1,9}) *([a-z]+)")
_LONGEST = 1000 * _SECONDS["y"]


class Rule(NamedTuple):
    text: str
    length: int | None
    """None for never."""


def parse_length(text: str) -> int | None:
    if (text := text.strip().lower()) == _NEVER:
        return None
    found = _LENGTH.fullmatch(text)
    # There is no `m`: one who meant months would lose memories after minutes.
    if not found or found[2] not in _SECONDS:
        raise ValueError(f"{text!r} is not a period: give a whole number and one of {', '.join(_SECONDS)}, or never")
    if (seconds := int(found[1]) * _SECONDS[found[2]]) > _LONGEST:
        raise ValueError(f"{text!r} is over 1000 years: say never")
    return seconds * SECOND


def parse_rules(text: str | None) -> dict[str, Rule]:
    """By selector: `default`, `type:NAME` or `label:NAME`."""
    rules: dict[str, Rule] = {}
    for item in filter(str.strip, re.split("[,\n]", text or "")):
        selector, _, length = item.rpartition("=")
        if (selector := _selector(selector.strip() or DEFAULT)) in rules:
            raise ValueError(f"{selector} has two periods")
        rules[selector] = Rule(f"{selector}={length.strip()}", parse_length(length))
    return rules


def _selector(text: str) -> str:
    kind, _, name = (part.strip() for part in text.partition(":"))
    if (kind := kind.lower()) == DEFAULT and not name:
        return DEFAULT
    if kind not in ("type", "label") or not name:
        raise ValueError(f"{text!r} should be default, type:NAME or label:NAME")
    if kind == "type":
        from memwarden.protocol import MemoryType

        if name not in get_args(MemoryType):
            raise ValueError(f"{name!r} is not a type of memory: {', '.join(get_args(MemoryType))}")
    return f"{kind}:{name}"


def _as_text(value: object) -> str:
    """A settings file may give a table."""
    return ", ".join(f"{key}={each}" for key, each in value.items()) if isinstance(value, dict) else str(value)


def _checked_rules(text: str) -> str:
    parse_rules(text)
    return text


def _checked_interval(text: str) -> str:
    if parse_length(text) == 0:
        raise ValueError("must be longer than 0, or never")
    return text


Rules: TypeAlias = Annotated[str, BeforeValidator(_as_text), AfterValidator(_checked_rules)]
Interval: TypeAlias = Annotated[str, BeforeValidator(_as_text), AfterValidator(_checked_interval)]
