"""The update operation."""

from memwarden import PolicyDeniedError
from memwarden.protocol import Json, Memory, UpdatePayload, View

from ...clock import is_timestamp, parse_time
from ...contract.problems import invalid
from ...contract.validation import conform
from ..content.extensions import check_extensions
from ..core import reach
from ..core.describing import describe
from ..core.operation import Operation
from ..core.refusals import require_active
from ..core.replay import first_answer, remember_answer, retry_key
from .merging import MERGED_FIELDS, deep_merge
from .procedures.checking import check_patched
from .saving import clients_backend_ref, require_allowed, save
from .screening import screen
from .versions import Version, next_updated_at

_FIXED = ("memory_id", "subject", "created_at")
_NULLABLE = ("valid_from", "valid_to")


async def update(op: Operation, payload: UpdatePayload) -> View:
    key = retry_key(op, payload, payload.memory_id, None)
    if repeated := await first_answer(op, "update", key):
        return repeated[0]

    current = await open_to_update(op, payload.memory_id)
    entry, memory = await apply_patch(op, current, payload.patch, payload.updated_at)
    remember_answer(op, key, entry.memory_id, "updated")
    return op.show(entry, memory, op.decide("view", entry))


async def open_to_update(op: Operation, memory_id: str) -> Version:
    existing = await op.existing_entry(memory_id, to_change=True)
    reach.require_findable(op.caller, existing)
    require_allowed(op, "update", existing)
    require_active(op, existing)
    return Version(existing, await op.load(existing))


async def apply_patch(op: Operation, current: Version, patch: Json, updated_at: str | None = None) -> Version:
    saved = await save_update(op, current, patched(op, current.memory, patch), updated_at)
    check_patched(op, current, saved.memory, patch.get("content", {}))
    return saved


async def save_update(op: Operation, current: Version, memory: Memory, updated_at: str | None = None) -> Version:
    existing = current.entry
    is_dated = updated_at and parse_time(updated_at) != existing.updated_at
    memory.updated_at = updated_at if is_dated else next_updated_at(op, existing, memory.updated_at)
    memory = screen(op, memory)
    return Version(await save(op, "update", Version(describe(op, memory, existing), memory), current), memory)


def patched(op: Operation, memory: Memory, patch: Json) -> Memory:
    result = conform(Memory, _with_patch(op, memory.to_wire(), patch), "payload", "patch")
    check_extensions(result.extensions or {})
    return result


def _with_patch(op: Operation, memory: Json, patch: Json) -> Json:
    fields = dict(memory)
    for name, value in patch.items():
        if name in _FIXED:
            if not _is_same(name, value, memory[name]):
                raise PolicyDeniedError(f"A patch cannot change {name}.", {"reason": "fixed_field", "field": name})
        elif name in MERGED_FIELDS:
            if not isinstance(value, dict):
                raise invalid(f"payload.patch.{name}", "must be an object")
            changes = clients_backend_ref(op, value) if name == "backend_ref" else value
            fields[name] = deep_merge(memory.get(name, {}), changes)
        elif value is None and name in Memory.model_fields and name not in _NULLABLE:
            fields.pop(name, None)
        else:
            fields[name] = value
    return fields


def _is_same(name: str, value: object, stored: object) -> bool:
    if name == "created_at" and isinstance(value, str) and is_timestamp(value):
        return parse_time(value) == parse_time(str(stored))
    return value == stored
