"""Page tokens. Each is signed together with the caller and the query, so it continues only what it came from."""

import base64
import hmac

from ...contract.problems import invalid
from .operation import Operation


def make_token(op: Operation, query: str, state: str) -> str:
    return f"{state}.{_signature(op, query, state)}"


def read_token(op: Operation, query: str, token: str, field: str = "pagination_token") -> str:
    state, _, signature = token.rpartition(".")
    if not hmac.compare_digest(signature.encode(), _signature(op, query, state).encode()):
        raise invalid(f"payload.{field}", "is not a token that this caller was given for this query")
    return state


def token_at(op: Operation, place: str | None, query: str = "") -> str | None:
    """`make_token` for a place that may be any text. There is no token where there is no further page."""
    return None if place is None else make_token(op, query, base64.urlsafe_b64encode(place.encode()).decode())


def place_in(op: Operation, token: str | None, query: str = "") -> str:
    """What `token_at` was given, or nothing for the first page."""
    return base64.urlsafe_b64decode(read_token(op, query, token)).decode() if token else ""


def short_hash(op: Operation, memory_id: str) -> str:
    return base64.urlsafe_b64encode(op.hasher.digest("seen", memory_id)[:6]).decode()


def _signature(op: Operation, query: str, state: str) -> str:
    subject = op.caller.context.acting_for_subject
    return op.hasher.digest("token", op.request.endpoint.name, op.tenant, subject.kind, subject.id, query, state).hex()
