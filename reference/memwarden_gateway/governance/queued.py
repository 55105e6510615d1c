"""A write that waited in a client's queue is applied once, and undoes no purge or erasure, however late it is."""

from memwarden import MemoryNotFoundError
from memwarden.protocol import Memory, WritePayload

from ..clock import parse_time
from ..ledger import removal_times
from ..ledger.naming import Name
from .operation import Operation
from .refusals import conflict
from .subjects.discretion import speak_of

_QUEUED = "memwarden:queued"


def without_mark(payload: WritePayload) -> tuple[WritePayload, bool]:
    """The mark describes the request, so it is not stored."""
    extensions = dict(payload.memory.extensions or {}) if payload.memory else {}
    if not payload.memory or extensions.pop(_QUEUED, None) is not True:
        return payload, False
    return payload.model_copy(update={"memory": payload.memory.model_copy(update={"extensions": extensions})}), True


async def require_still_due(op: Operation, memory: Memory) -> None:
    name, queued_at = Name(op.hasher, op.tenant, memory.subject), parse_time(memory.created_at)
    if await op.rely_on(lambda session: removal_times.was_erased_since(session, op.tenant, name.handle, queued_at)):
        # The refusal must not put the erased name back in the audit log.
        speak_of(op, memory.subject)
        raise conflict("erased_since", "The subject was erased after this write was queued.")
    if await op.entry(memory.memory_id):
        raise conflict("already_delivered", "This queued write has already been applied.")
    if await op.rely_on(lambda session: removal_times.was_purged(session, op.tenant, memory.memory_id)):
        raise MemoryNotFoundError("What this queued write stored has been purged.", {"reason": "purged_since"})
