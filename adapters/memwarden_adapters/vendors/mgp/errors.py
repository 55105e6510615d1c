"""What the far gateway's refusals mean to our callers."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from memwarden import BackendError, GatewayUnreachableError, MGPError

from ..failures import answered, unreachable

_NAME = "The far gateway"


def lasting(reason: str, message: str) -> BackendError:
    return BackendError(message, {"reason": reason, "retryable": False})


def loop() -> BackendError:
    return lasting("loop", "The mgp backend's URL leads back to a gateway that this write has already passed through.")


def redacted() -> BackendError:
    return lasting("redacted", f"{_NAME} hides or alters records. Its policy must show them raw to this agent.")


def translate(error: MGPError) -> BackendError:
    if isinstance(error, GatewayUnreachableError):
        if error.retryable:
            return unreachable(_NAME, timed_out=isinstance(error.__cause__, httpx.TimeoutException))
        return lasting("bad_reply", "What answers at the mgp backend's URL gave no MGP reply.")
    if error.details.get("reason") == "loop":
        return loop()
    if error.details.get("reason") == "over_backend_limit" or error.details.get("setting") == "max_memory_bytes":
        return lasting("over_limit", f"{_NAME} takes smaller memories than the option max_memory_bytes says.")
    failure = answered(_NAME, error.status)
    if error.details.get("retryable") is False:
        failure.details["retryable"] = False
    return failure


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except MGPError as error:
        raise translate(error) from None
