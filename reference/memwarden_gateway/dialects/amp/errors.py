"""A failure in AMP's terms."""

from memwarden import InvalidObjectError, MGPError, PolicyDeniedError, ScopeViolationError, UnsupportedCapabilityError
from memwarden.protocol import Json

from .wording import message_of

RPC_CODES = {"invalid_request": -32602, "not_supported": -32002, "backend_error": -32000}
_STATUSES = {"invalid_request": 400, "not_supported": 501, "backend_error": 500}
# AMP has no code for these, and an HTTP client must be able to act on them.
OF_THE_CONNECTION = (401, 413, 429, 503)
_OF_THE_ROUTE = "no_such_route"


def code_of(error: MGPError) -> str:
    if isinstance(error, InvalidObjectError | PolicyDeniedError | ScopeViolationError):
        return "invalid_request"
    return "not_supported" if isinstance(error, UnsupportedCapabilityError) else "backend_error"


def body_of(error: MGPError) -> Json:
    body = {"amp_error_code": code_of(error), "message": message_of(error)}
    if not isinstance(error, InvalidObjectError | UnsupportedCapabilityError):
        body["mgp_error_code"] = error.code
    if review_id := error.details.get("review_id"):
        body["event_id"] = review_id
    return body


def status_of(error: MGPError) -> int:
    is_kept = error.status in OF_THE_CONNECTION or error.details.get("reason") == _OF_THE_ROUTE
    return error.status if is_kept else _STATUSES[code_of(error)]
