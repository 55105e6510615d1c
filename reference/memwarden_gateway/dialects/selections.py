"""The tests in a selection's `where` and `where_any`."""

from collections.abc import Sequence
from typing import Any

from memwarden.protocol import Json


def view_test(path: Sequence[str], operator: str, value: Any = None) -> Json:
    return {"path": list(path), "operator": operator, "value": value}


def field_test(path: Sequence[str], operator: str, value: Any = None) -> Json:
    """Of a field of the memory itself."""
    return view_test(["memory", *path], operator, value)
