"""The refusals that more than one operation gives, and their grounds."""

from memwarden import BackendError, ConflictUnresolvedError
from memwarden_adapters.calling import backend_error

from ...ledger.memories.catalog import Entry
from ...policy import Question
from . import reach
from .operation import Operation


def conflict(reason: str, message: str, entry: Entry | None = None) -> ConflictUnresolvedError:
    return ConflictUnresolvedError(message, {"reason": reason, **({"memory_id": entry.memory_id} if entry else {})})


def require_active(op: Operation, entry: Entry) -> None:
    if (state := entry.state_at(op.now)) != "active":
        raise conflict(f"memory_{state}", f"The memory is {state}, and cannot be changed or revived.", entry)


def require_whole_tenant(op: Operation) -> None:
    op.event.is_for_subject = False
    op.require("read_audit")


def needs_review(op: Operation, entry: Entry) -> bool:
    return entry.retention_policy == "manual_review_required" and not op.caller.is_privileged


def can_end(op: Operation, question: Question, entry: Entry) -> bool:
    """Whether the caller could do directly what its request would do as a side effect."""
    is_within_reach = reach.can_change(op.caller, entry) and not needs_review(op, entry)
    return is_within_reach and op.decide(question, entry).decision != "deny"


def review_required(entry: Entry) -> ConflictUnresolvedError:
    message = "The memory's retention policy lets only a reviewer or an admin end it or shorten its life."
    return conflict("review_required", message, entry)


def purge_incomplete(backend: str) -> BackendError:
    message = (
        f"The memory is hidden, but the {backend} backend has not confirmed its removal. "
        "The gateway keeps trying; repeat the purge to learn when it is done."
    )
    return backend_error(backend, "purge_incomplete", message, retryable=True)
