"""Applies a selection's `where` and `where_any` to a result."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from memwarden.protocol import Json
from memwarden.protocol._finding import FieldTest, Selection

from ....contract.problems import invalid

_MISSING = object()
_KINDS = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}


def tests_of(selection: Selection) -> Iterator[FieldTest]:
    for group in [selection.where or [], *(selection.where_any or ())]:
        yield from group


def require_well_formed(selection: Selection, fields: frozenset[str]) -> None:
    for test in tests_of(selection):
        if test.path[0] not in fields:
            raise invalid("where", f"a path must start with one of {', '.join(sorted(fields))}")
        if (test.value is None) != (test.operator == "absent"):
            raise invalid("where", "absent takes no value, and every other operator needs one")
        if test.operator == "in" and not isinstance(test.value, list):
            raise invalid("where", "in needs an array as its value")
        if test.operator in _ORDERINGS and isinstance(test.value, list | dict):
            raise invalid("where", f"{test.operator} needs a string, a number or a boolean as its value")


def passes(selection: Selection, result: Json) -> bool:
    def all_hold(tests: list[FieldTest]) -> bool:
        return all(_holds(test, _value_at(result, test.path)) for test in tests)

    return all_hold(selection.where or []) and any(map(all_hold, selection.where_any or [[]]))


def _value_at(value: Any, path: list[str]) -> Any:
    for key in path:
        value = value.get(key, _MISSING) if isinstance(value, dict) else _MISSING
    return value


def _holds(test: FieldTest, stored: Any) -> bool:
    wanted = test.value
    if stored is _MISSING or stored is None or test.operator == "absent":
        return (stored is _MISSING or stored is None) and test.operator == "absent"
    if test.operator == "in":
        return any(_is_equal(stored, each) for each in wanted)
    if test.operator == "contains":
        if isinstance(stored, list):
            return any(_is_equal(each, wanted) for each in stored)
        return isinstance(stored, str) and isinstance(wanted, str) and wanted in stored
    if _kind(stored) != _kind(wanted):
        return False
    if test.operator in _ORDERINGS:
        return _ORDERINGS[test.operator](stored, wanted)
    return _is_equal(stored, wanted) == (test.operator == "eq")


def _kind(value: Any) -> str | None:
    return _KINDS.get(type(value))


def _is_equal(one: Any, other: Any) -> bool:
    """Python alone would take true for 1."""
    return _kind(one) == _kind(other) and bool(one == other)
