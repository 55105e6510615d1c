"""The 409s that more than one operation gives."""

from memwarden import ConflictUnresolvedError

from ..ledger.catalog import Entry
from ..policy import Question
from . import reach
from .operation import Operation


def conflict(reason: str, message: str, entry: Entry | None = None) -> ConflictUnresolvedError:
    return ConflictUnresolvedError(message, {"reason": reason, **({"memory_id": entry.memory_id} if entry else {})})


def require_active(op: Operation, entry: Entry) -> None:
    if (state := entry.state_at(op.now)) != "active":
        raise conflict(f"memory_{state}", f"The memory is {state}, and cannot be changed or revived.", entry)


def needs_review(op: Operation, entry: Entry) -> bool:
    return entry.retention_policy == "manual_review_required" and not op.caller.is_privileged


def can_end(op: Operation, question: Question, entry: Entry) -> bool:
    """Whether the caller could do directly what its request would do as a side effect."""
    is_within_reach = reach.can_change(op.caller, entry) and not needs_review(op, entry)
    return is_within_reach and op.decide(question, entry).decision != "deny"


def review_required(entry: Entry) -> ConflictUnresolvedError:
    message = "The memory's retention policy lets only a reviewer or an admin end it or shorten its life."
    return conflict("review_required", message, entry)
