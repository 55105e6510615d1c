"""The text in a memory's content: what goes into a prompt, and what is searched."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from memwarden.protocol import Json


def prompt_text(content: Json) -> str:
    for name in ("statement", "summary", "preference", "fact"):
        if text := text_at(content, name):
            return text
    return json.dumps(content, ensure_ascii=False, sort_keys=True)


def searchable_text(content: Json) -> str:
    """Every string value, and no key."""
    return "\n".join(strings_in(content.values()))


def strings_in(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from strings_in(value.values() if isinstance(value, dict) else value)


def text_at(content: Json, name: str) -> str | None:
    value = content.get(name)
    return value if isinstance(value, str) and value.strip() else None
