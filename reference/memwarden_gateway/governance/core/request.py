"""What was asked, and by whom. Every attempt at an operation starts from the same request."""

from dataclasses import dataclass
from typing import Any

from memwarden.protocol._endpoint import Endpoint

from .identity import Caller

_LAST_SEQUENCE = 2**62


@dataclass(slots=True)
class Request:
    caller: Caller
    endpoint: Endpoint[Any]
    request_id: str
    target: str
    """The memory that it names, or a word for what it does."""
    item: int | None = None
    """The place in its batch, for one item of a batch."""
    accepted_at: int = _LAST_SEQUENCE
    """For a task's work, the audit event that accepted the task."""
