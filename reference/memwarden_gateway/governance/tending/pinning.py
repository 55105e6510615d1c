"""The pin operation."""

from memwarden.protocol._tending import PinPayload, PinResult

from ..content.extensions import PINNED
from ..core.operation import Operation
from ..core.replay import first_answer, remember_answer, retry_key
from ..writing.update import apply_patch, open_to_update


async def pin(op: Operation, payload: PinPayload) -> PinResult:
    is_pinned, key = payload.is_pinned is not False, retry_key(op, payload, payload.memory_id, None)
    # A late retry must not undo what came after it.
    if await first_answer(op, "update", key):
        op.event.disclosed = {}
    else:
        current = await open_to_update(op, payload.memory_id)
        if (current.memory.extensions or {}).get(PINNED, False) != is_pinned:
            await apply_patch(op, current, {"extensions": {PINNED: is_pinned}})
        remember_answer(op, key, payload.memory_id, "updated")
    return PinResult(memory_id=payload.memory_id, is_pinned=is_pinned)
