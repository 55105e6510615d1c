"""Recognises a repeated write or update, so that a retry never applies twice."""

import json

from memwarden import MemoryNotFoundError, MGPError
from memwarden.protocol import View, WireModel
from memwarden_adapters.sql.session import Session

from ...clock import SECOND
from ...ledger.work import retries
from ...ledger.work.retries import Answer
from ...policy import Question
from . import reach
from .discretion import leave_out_erased
from .operation import Operation, RetryKey
from .refusals import conflict

_REMEMBERED_FOR = 24 * 3600 * SECOND
canonical_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def retry_key(op: Operation, payload: WireModel, memory_id: str | None, idempotency_key: str | None) -> RetryKey:
    return key_of(op, canonical_json(payload.to_wire()), memory_id, idempotency_key)


def key_of(op: Operation, body: str, memory_id: str | None, idempotency_key: str | None) -> RetryKey:
    context, digest = op.caller.context, op.hasher.digest
    whose = (op.tenant, context.actor_agent, context.acting_for_subject.kind, context.acting_for_subject.id)
    if idempotency_key:
        purpose = "import" if memory_id == retries.ANY_IMPORT else "idempotency"
        key_hash = digest(purpose, *whose, idempotency_key)
    else:
        where = (context.session_id or "", context.task_id or "", op.request.endpoint.name, str(op.request.item))
        # The length tells most bodies apart once a purge has taken their hashes.
        key_hash = digest("request", *whose, *where, op.request.request_id, memory_id or "", str(len(body)))
    return RetryKey(key_hash, digest("payload", body), bool(idempotency_key))


async def first_answer(op: Operation, question: Question, key: RetryKey) -> tuple[View, str] | None:
    """The memory that this request already wrote, as the caller may see it now, and the resolution it was given."""
    answers = await op.expect_nothing(lambda session: retries.find(session, op.tenant, key.key_hash, op.now))
    if not answers:
        return None
    answer = next((answer for answer in answers if answer.body_hash == key.body_hash), None)
    if answer is None:
        # A purge takes the body's hash with it, so this may be a late retry that would bring the content back.
        if blanked := [answer for answer in answers if answer.body_hash is None]:
            # An erasure has put an alias there, if the id named its subject.
            op.event.target = blanked[-1].memory_id
            raise await purged_since(op, key, blanked[-1])
        if key.is_explicit:
            raise key_reused()
        return None
    op.event.target = answer.memory_id
    entry = await op.existing_entry(answer.memory_id, to_change=False)
    reach.require_findable(op.caller, entry)
    op.event.decision = op.require(question, entry).model_copy(update={"reason_code": "replayed"})
    op.rely_on_standing([entry])
    return op.show(entry, await op.load(entry), op.decide("view", entry)), answer.resolution


async def purged_since(op: Operation, key: RetryKey, first: Answer) -> MGPError:
    await leave_out_erased(op, since=first.sequence)
    name = "idempotency_key" if key.is_explicit else "request_id"
    message = f"What this {name} wrote has been purged. To write again, use a new {name}."
    return MemoryNotFoundError(message, {"reason": "purged_since"})


def key_reused() -> MGPError:
    return conflict("idempotency_key_reused", "This idempotency_key was already used with another body.")


def remember_answer(op: Operation, key: RetryKey, memory_id: str, resolution: str) -> None:
    def remember(session: Session, sequence: int) -> None:
        answer = Answer(sequence, key.body_hash, memory_id, resolution)
        retries.add(session, op.tenant, key.key_hash, answer, op.now + _REMEMBERED_FOR)

    op.retry_key = key
    op.on_commit(remember)


async def refuse_late_retry(op: Operation, payload: WireModel, memory_id: str) -> None:
    """For a purge of a memory that exists. Obeying a retry would destroy its successor; ignoring it would be a lie."""
    key = retry_key(op, payload, memory_id, None)
    if await op.rely_on(lambda session: retries.find(session, op.tenant, key.key_hash, op.now)):
        message = "This request_id already purged an earlier memory with this id. To purge this one, use a new one."
        raise conflict("request_id_reused", message)
    remember_answer(op, key, memory_id, "purged")
