"""One request and its reply: encoding, retries, and turning error envelopes into exceptions."""

import random
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from ._errors import GatewayUnreachableError, InvalidObjectError, MGPError, error_from
from ._steps import Outcome, Send, Steps
from .protocol import ErrorResponse, Json

ReplyT = TypeVar("ReplyT", bound=BaseModel)

_ANY = TypeAdapter[Any](Any, config={"ser_json_inf_nan": "constants"})
_LONGEST_WAIT_SECONDS = 30.0


@dataclass(frozen=True)
class RetryConfig:
    """Retries resend the same bytes, `request_id` included, so the gateway applies a write once."""

    max_attempts: int = 3
    backoff_seconds: float = 0.25


def exchange(path: str, body: Json | None, reply: type[ReplyT], retry: RetryConfig, delay: float = 0) -> Steps[ReplyT]:
    content = None if body is None else encode(body)
    attempt = 1
    while True:
        outcome = yield Send("GET" if body is None else "POST", path, content, delay)
        try:
            return read_reply(outcome, reply)
        except MGPError as error:
            error.request_id = body["request_id"] if body else None
            if attempt >= retry.max_attempts or not is_worth_retrying(error):
                raise
        backoff = retry.backoff_seconds * 2 ** (attempt - 1) * random.uniform(0.5, 1)
        attempt, delay = attempt + 1, min(max(backoff, _retry_after(outcome)), _LONGEST_WAIT_SECONDS)


def encode(body: Json) -> bytes:
    try:
        return _ANY.dump_json(body, exclude_unset=True)
    except PydanticSerializationError as error:
        details = {"field": "body", "reason": "invalid_field"}
        raise InvalidObjectError(f"body: cannot be sent as JSON: {error}", details) from error


def read_reply(outcome: Outcome, reply: type[ReplyT]) -> ReplyT:
    if isinstance(outcome, httpx.RequestError):
        cause = str(outcome) or type(outcome).__name__
        raise _unreachable(f"No reply from {_shown(outcome.request.url)}: {cause}", retryable=True) from outcome
    try:
        if outcome.is_success:
            return reply.model_validate_json(outcome.content)
        failure = ErrorResponse.model_validate_json(outcome.content)
    except ValidationError as error:
        raise _unreachable(
            f"{_shown(outcome.url)} answered HTTP {outcome.status_code}, but not with an MGP reply",
            retryable=_is_transient(outcome.status_code),
        ) from error
    raise error_from(failure.error, outcome.status_code)


def _unreachable(message: str, *, retryable: bool) -> GatewayUnreachableError:
    return GatewayUnreachableError(message, {"backend": "gateway", "reason": "unreachable", "retryable": retryable})


def _is_transient(status: int) -> bool:
    return status == 429 or (status >= 500 and status != 501)


def is_worth_retrying(error: MGPError) -> bool:
    return bool(error.details.get("retryable", _is_transient(error.status)))


def _retry_after(outcome: Outcome) -> float:
    seconds = outcome.headers.get("Retry-After", "") if isinstance(outcome, httpx.Response) else ""
    return float(seconds) if seconds.isdecimal() else 0.0


def _shown(url: httpx.URL) -> httpx.URL:
    return url.copy_with(userinfo=b"")
