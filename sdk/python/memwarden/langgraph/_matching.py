"""LangGraph's filters and namespace patterns."""

import operator
from typing import Any

from langgraph.store.base import MatchCondition

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def passes(value: dict[str, Any], wanted: dict[str, Any] | None) -> bool:
    return all(_matches(value.get(name), each) for name, each in (wanted or {}).items())


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(name.startswith("$") for name in wanted):
            return all(_holds(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and passes(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"A filter's operators are $eq, $ne, {', '.join(_ORDERINGS)}; not {name}.")
    bound = float(operand)
    try:
        return bool(_ORDERINGS[name](value if isinstance(value, int) else float(value), bound))
    except (TypeError, ValueError):
        # One item without a number there should not make the others unsearchable.
        return False


def fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    path = condition.path
    if len(namespace) < len(path):
        return False
    start = {"prefix": 0, "suffix": len(namespace) - len(path)}[condition.match_type]
    return all(wanted in ("*", label) for wanted, label in zip(path, namespace[start:], strict=False))
