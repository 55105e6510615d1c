"""The edit operation: a person's change to the version that they were looking at."""

from memwarden import PolicyDeniedError
from memwarden.protocol._history import EditPayload, EditResult

from ...contract.problems import invalid
from ..core.operation import Operation
from ..core.refusals import conflict
from ..core.replay import canonical_json
from ..writing.procedures.checking import check_patched, is_shown_raw
from ..writing.update import open_to_update, patched, save_update


async def edit(op: Operation, payload: EditPayload) -> EditResult:
    patch = payload.patch or {}
    if "content" in patch:
        raise invalid("payload.patch.content", "goes in payload.content, whole")
    current = await open_to_update(op, payload.memory_id)
    entry, base = current
    if payload.expected_version != entry.version:
        message = f"The memory is at version {entry.version}, not {payload.expected_version}."
        raise conflict("version_mismatch", message, entry)
    is_raw = is_shown_raw(op, entry)
    if payload.content is not None:
        if not is_raw:
            message = "Only a caller who is shown a memory's content can replace it."
            raise PolicyDeniedError(message, {"reason": "content_hidden"})
        base, patch = base.model_copy(update={"content": {}}), {**patch, "content": payload.content}
    memory = patched(op, base, patch)
    # To tell anybody else that nothing changed would confirm a guess at a hidden field.
    if (is_raw or not patch) and canonical_json(memory.to_wire()) == canonical_json(current.memory.to_wire()):
        return EditResult(memory_id=entry.memory_id, version=entry.version)
    saved = await save_update(op, current, memory)
    check_patched(op, current, saved.memory, payload.content or {})
    return EditResult(memory_id=entry.memory_id, version=saved.entry.version)
