"""A write that waited in a client's queue is applied once, and undoes no purge or erasure, however late it is."""

from functools import partial

from memwarden import MemoryNotFoundError
from memwarden.protocol import Memory, WireModel, WritePayload
from memwarden_adapters.sql.session import Session

from ...clock import parse_time
from ...ledger.audit.naming import Name
from ...ledger.erasure import removal_times
from ...ledger.store import Ledger
from ..core.discretion import speak_of, without_name
from ..core.operation import Operation
from ..core.refusals import conflict
from ..core.request import Request

_QUEUED = "memwarden:queued"


def marked(payload: WireModel) -> Memory | None:
    """The memory, if this is a write that was queued."""
    memory = payload.memory if isinstance(payload, WritePayload) else None
    return memory if memory and (memory.extensions or {}).get(_QUEUED) is True else None


def without_mark(payload: WritePayload, memory: Memory) -> WritePayload:
    """The mark describes the request, so it is not stored."""
    extensions = {name: value for name, value in (memory.extensions or {}).items() if name != _QUEUED}
    return payload.model_copy(update={"memory": memory.model_copy(update={"extensions": extensions})})


async def require_caller_not_erased(op: Operation, memory: Memory) -> None:
    """Comes before every other refusal, which would record the name. Of other subjects, a caller must not learn yet."""
    if (memory.subject.kind, memory.subject.id) in op.caller.subjects:
        await _require_not_erased(op, memory)


async def require_still_due(op: Operation, memory: Memory) -> None:
    await _require_not_erased(op, memory)
    if await op.entry(memory.memory_id):
        raise conflict("already_delivered", "This queued write has already been applied.")
    if await op.rely_on(lambda session: removal_times.was_purged(session, op.tenant, memory.memory_id)):
        raise MemoryNotFoundError("What this queued write stored has been purged.", {"reason": "purged_since"})


async def as_turned_away(ledger: Ledger, request: Request, payload: WireModel) -> Request:
    """The request as it should be recorded if its operation never starts. A stranger's words are never recorded."""
    if request.caller.identity.role and (memory := marked(payload)):
        name = Name(ledger.hasher, request.caller.tenant, memory.subject)
        if await ledger.read(partial(_is_erased, name, memory)):
            return without_name(request, name)
    return request


async def _require_not_erased(op: Operation, memory: Memory) -> None:
    if await op.rely_on(partial(_is_erased, Name(op.hasher, op.tenant, memory.subject), memory)):
        # The refusal must not put the erased name back in the audit log.
        speak_of(op, memory.subject)
        raise conflict("erased_since", "The subject was erased after this write was queued.")


def _is_erased(name: Name, memory: Memory, session: Session) -> bool:
    return removal_times.was_erased_since(session, name.tenant, name.handle, parse_time(memory.created_at))
