"""Compares two views of a memory, field by field."""

from collections.abc import Iterator

from memwarden.protocol import Json, Memory
from memwarden.protocol._review import FieldChange

from ..core.replay import canonical_json

_SET_BY_THE_GATEWAY = ("updated_at", "backend_ref.tenant_id", "backend_ref.adapter")


def differences(current: Memory | None, proposed: Memory) -> list[FieldChange]:
    changes = _between(current.to_wire() if current else {}, proposed.to_wire(), "")
    return [change for change in changes if change.field not in _SET_BY_THE_GATEWAY]


def _between(before: Json, after: Json, prefix: str) -> Iterator[FieldChange]:
    for name in {**before, **after}:
        sides = {side: fields[name] for side, fields in (("before", before), ("after", after)) if name in fields}
        if all(isinstance(value, dict) for value in sides.values()) and any(sides.values()):
            yield from _between(sides.get("before", {}), sides.get("after", {}), f"{prefix}{name}.")
        # As text, since Python holds 1, 1.0 and True to be equal.
        elif len(sides) == 1 or canonical_json(sides["before"]) != canonical_json(sides["after"]):
            yield FieldChange(field=f"{prefix}{name}", **sides)
