"""What can be known of a memory before a gateway sees it. The gateway still judges each one."""

from typing import Any

import jsonschema_rs
from pydantic_core import PydanticSerializationError, to_json

from memwarden import InvalidObjectError
from memwarden.protocol import Json, Memory

from ...contract.json_schemas import schema_of
from ...contract.problems import invalid
from ...contract.validation import conform
from ...contract.values import check_values
from ...settings import Settings
from .reading import is_damaged, is_redacted, state_of

_STATES = ("active", "expired", "revoked", "deleted", "purged")
_BINDINGS = {"session_bound": "session", "task_bound": "task"}
# The gateway's own validator calls back into Python for each time, so here it only explains a failure.
_is_valid = jsonschema_rs.Draft202012Validator(schema_of(Memory), validate_formats=True).is_valid
# The limits are the gateway's own settings, so none is assumed here.
_NO_LIMITS = Settings.model_construct(
    max_nesting=128, max_id_chars=2**40, max_query_chars=2**40, max_batch_items=2**40, max_memory_bytes=2**40
)


def checked_json(memory: Any, bindings: frozenset[str], text: str = "") -> str:
    """`bindings` says whether the user gave a session or a task. `text` saves encoding the memory again."""
    if type(memory) is not dict:
        raise InvalidObjectError("is not a JSON object")
    try:
        body = text or to_json(memory).decode()
    except PydanticSerializationError:
        raise InvalidObjectError("holds a lone surrogate, or is nested too deeply") from None
    # Walking every value is slow, and finds nothing unless one of these is there.
    if "\\u0000" in body or "Infinity" in body or "NaN" in body:
        check_values(memory, _NO_LIMITS)
    if not _is_valid(memory):
        conform(Memory, memory)
    backend_ref = memory.get("backend_ref") or {}
    if backend_ref:
        _check_backend_ref(backend_ref)
    kind = _BINDINGS.get(memory.get("retention_policy", ""))
    if kind and not (kind in bindings or "memwarden:bound_to" in backend_ref or is_redacted(backend_ref)):
        raise InvalidObjectError(f"is {kind}_bound, but does not say to which {kind}: give --{kind}")
    return body


def _check_backend_ref(backend_ref: Json) -> None:
    tenant, state = backend_ref.get("tenant_id"), state_of(backend_ref)
    if tenant is not None and not (isinstance(tenant, str) and tenant):
        raise invalid("backend_ref.tenant_id", "is not a tenant's name")
    if state not in _STATES:
        raise invalid("backend_ref.mgp_state", f"is not one of {', '.join(_STATES)}")
    if is_damaged(backend_ref) and state in ("active", "expired"):
        raise InvalidObjectError("was damaged in the store that it came from, and has no content")
    # A blank view of an ended memory is a tombstone, which carries a change of state.
    if is_redacted(backend_ref) and (
        state == "active" or (state == "expired" and backend_ref["policy_view"] != "metadata_only")
    ):
        raise InvalidObjectError("is a redacted view, not the memory: export it with an admin's key")
