"""How a check ends early, and the comparisons that say what was expected and what came."""

import json

_LONGEST_QUOTE = 300


class Failed(Exception):
    pass


class Skipped(Exception):
    """The gateway does something that MGP allows and that leaves nothing to judge."""


def quote(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def expect(holds: object, expected: str, came: object) -> None:
    if not holds:
        raise Failed(f"expected {expected}, got {quote(came)}")


def expect_equal(what: str, came: object, expected: object) -> None:
    if not _is_same(came, expected):
        raise Failed(f"{what}: expected {quote(expected)}, got {quote(came)}")


def expect_without(source: str, document: object, secret: str, what: str) -> None:
    if path := _path_to(secret, document, "$"):
        raise Failed(f"{source}: expected no trace of {what}, got it at {path}")


def _path_to(secret: str, value: object, path: str) -> str | None:
    if isinstance(value, dict):
        places = [(f"{path}.{key}", part) for key, item in value.items() for part in (key, item)]
    elif isinstance(value, list):
        places = [(f"{path}[{index}]", item) for index, item in enumerate(value)]
    else:
        return path if secret in str(value).lower() else None
    return next((found for place, item in places if (found := _path_to(secret, item, place))), None)


def _is_same(left: object, right: object) -> bool:
    """Equality as JSON has it. Python alone would take `true` for 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_is_same(value, right[key]) for key, value in left.items())
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_is_same, left, right))
    return left == right and isinstance(left, bool) == isinstance(right, bool)
