"""memorywire's types and filters as a selection, so that the gateway applies them before any limit."""

from collections.abc import Sequence
from itertools import chain, product
from typing import Any, TypeAlias

from memwarden.protocol import Json

from ...clock import SECOND, format_time
from ..selections import field_test, view_test
from .records import AGENT, METADATA, MGP_TYPES, SOURCE_KINDS, TYPE, UNKNOWN_SOURCE
from .requests import Type

_Choice: TypeAlias = list[list[Json]]
"""Groups of tests, of which one must hold."""

_DAY = 86_400 * SECOND
_RECORD_FIELDS = ("agent_id", "user_id", "type", "source", "confidence")


_NOTHING = field_test(["memory_id"], "absent")
_IS_RAW = view_test(["return_mode"], "eq", "raw")


def selection_of(agent: str, types: Sequence[Type] = (), equalities: Json | None = None) -> Json:
    """What this agent wrote through memorywire, and what anyone wrote through another protocol."""
    equalities = equalities or {}
    wanted = [name for name in types or MGP_TYPES if equalities.get("type", name) == name]
    where = [test for key, value in equalities.items() for test in _tests(agent, key, value)]
    writers = [[field_test(["extensions", AGENT], "eq", agent)], [field_test(["extensions", AGENT], "absent")]]
    return {
        "types": sorted({each for name in wanted or MGP_TYPES for each in MGP_TYPES[name]}),
        "where": where if wanted else [_NOTHING],
        "where_any": [[*chain(*groups)] for groups in product(writers, *_feelings(wanted), *_refs(equalities))],
    }


def sure_and_unsure(agent: str, equalities: Json) -> tuple[Json, Json | None]:
    """For a rule that changes memories: those that match, and those that might but are shown only in part."""
    sure: Json = selection_of(agent, equalities=equalities) | {"creator": agent}
    labels = {key: value for key, value in equalities.items() if key in _RECORD_FIELDS}
    is_of_events = labels.get("type") in ("episodic", "emotional")
    if labels == equalities and not is_of_events:
        return sure, None
    # Without its extensions, an emotional memory reads as episodic.
    unsure = selection_of(agent, equalities=labels | {"type": "episodic"} if is_of_events else labels)
    sure["where"].append(_IS_RAW)
    unsure["where"].append({**_IS_RAW, "operator": "ne"})
    return sure, unsure | {"creator": agent}


def days_before(now: int, days: int | None) -> str | None:
    return None if days is None else format_time(max(now - days * _DAY, 0))


def _feelings(wanted: Sequence[Type]) -> list[_Choice]:
    """Episodic and emotional memories share an MGP type. To want only one of them is to want either of two tests."""
    marked = ["extensions", TYPE]
    if ("episodic" in wanted) == ("emotional" in wanted):
        return []
    if "emotional" in wanted:
        return [[[field_test(["type"], "ne", "episodic_event")], [field_test(marked, "eq", "emotional")]]]
    return [[[field_test(marked, "absent")], [field_test(marked, "ne", "emotional")]]]


def _refs(equalities: Json) -> list[_Choice]:
    """An external source's label is its `ref`, which on an event goes on with the memory's id."""
    label, ref = equalities.get("source"), ["source", "ref"]
    if "source" not in equalities or (isinstance(label, str) and label in SOURCE_KINDS):
        return []
    if not isinstance(label := UNKNOWN_SOURCE if label is None else label, str):
        return [[[_NOTHING]]]
    of_event = [field_test(ref, "gt", f"{label}#mem_"), field_test(ref, "lt", f"{label}#mem_~")]
    return [[[field_test(ref, "eq", label)], of_event]]


def _tests(agent: str, key: str, value: Any) -> list[Json]:
    match key:
        case "type":
            return []
        case "agent_id":
            return [] if value == agent else [_NOTHING]
        case "user_id" if value is None:
            return [field_test(["subject", "kind"], "ne", "user")]
        case "user_id":
            return [field_test(["subject"], "eq", {"kind": "user", "id": value})]
        case "source" if isinstance(value, str) and value in SOURCE_KINDS:
            return [field_test(["source", "kind"], "eq", SOURCE_KINDS[value])]
        case "source":
            return [field_test(["source", "kind"], "eq", "external")]
    path = [key] if key == "confidence" else ["extensions", METADATA, *key.split(".")]
    return [field_test(path, "absent" if value is None else "eq", value)]
