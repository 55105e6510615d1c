"""Reads what an exported memory says of itself beyond its content: its state, its origin, and whether it is whole."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from memwarden import InvalidObjectError
from memwarden.protocol import Json, Memory, MergeHint

from ...contract.problems import invalid
from ...ledger.memories.catalog import State
from ..content.extensions import (
    BOUND_TO,
    CREATOR,
    DATA_ZONE,
    REINSTATED,
    SUPERSEDED_BY,
    UNSEEN_SOURCES,
    check_extensions,
)
from ..core.describing import NO_ORIGIN, Origin
from ..core.operation import Operation
from ..writing.incoming import hinted_extensions
from ..writing.saving import clients_backend_ref
from ..writing.screening import storable

_STATES = (*get_args(State), "purged")
# A blank tombstone is found by nobody, so it need not know the session or task that it was bound to.
_UNKNOWN_BINDING = "unknown"


class Imported(NamedTuple):
    memory: Memory
    state: State | Literal["purged"] = "active"
    is_blank: bool = False
    origin: Origin = NO_ORIGIN
    superseded_by: str | None = None
    unseen_sources: Sequence[str] = ()
    is_reinstated: bool = False


def read_imported(op: Operation, memory: Memory, hint: MergeHint | None) -> Imported:
    hinted = hinted_extensions(hint) if hint else {}
    if not (memory.backend_ref or memory.extensions or hinted):
        return Imported(storable(op.services, memory))
    backend_ref, extensions = dict(memory.backend_ref or {}), dict(memory.extensions or {})
    state, view = backend_ref.pop("mgp_state", "active"), backend_ref.pop("policy_view", "raw")
    if state not in _STATES:
        raise invalid("backend_ref.mgp_state", f"is not one of {', '.join(_STATES)}")
    if view != "raw" and (state == "active" or (state == "expired" and view != "metadata_only")):
        raise redacted()
    superseded_by = _name(op, extensions, "extensions", SUPERSEDED_BY)
    if superseded_by and state == "active":
        raise invalid(f"extensions.{SUPERSEDED_BY}", "is set on an active memory")
    origin = Origin(*(_name(op, backend_ref, "backend_ref", key) for key in (CREATOR, BOUND_TO)))
    zone = _name(op, backend_ref, "backend_ref", DATA_ZONE)
    if not op.caller.is_privileged:
        origin, zone = NO_ORIGIN, None
    if view != "raw" and not (origin.bound_to or op.caller.binding(memory.retention_policy)):
        origin = origin._replace(bound_to=_UNKNOWN_BINDING)
    check_extensions(extensions)
    kept = {
        "backend_ref": clients_backend_ref(op, backend_ref) | ({DATA_ZONE: zone} if zone else {}) or None,
        "extensions": None if memory.extensions is None and not hinted else extensions | hinted,
    }
    if not isinstance(unseen := backend_ref.get(UNSEEN_SOURCES, []), list):
        raise invalid(f"backend_ref.{UNSEEN_SOURCES}", "must be a list of ids")
    memory = storable(op.services, memory.model_copy(update=kept))
    return Imported(memory, state, view != "raw", origin, superseded_by, unseen, backend_ref.get(REINSTATED) is True)


def redacted() -> InvalidObjectError:
    message = "This is a redacted view, not the memory. Export it with a key that may read it raw."
    return InvalidObjectError(message, {"field": "backend_ref.policy_view", "reason": "redacted_view"})


def _name(op: Operation, fields: Json, where: str, key: str) -> str | None:
    value = fields.pop(key, None)
    # A binding has its kind in front of the id.
    longest = op.services.settings.max_id_chars + (len("session:") if key == BOUND_TO else 0)
    if value is not None and not (isinstance(value, str) and 0 < len(value) <= longest):
        raise invalid(f"{where}.{key}", f"must be a string of 1 to {longest} characters")
    return value
