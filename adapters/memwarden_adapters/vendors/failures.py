"""One form for a vendor's failures. Its own messages may quote a memory, so none is passed on."""

from memwarden import BackendError

_REASONS = {
    401: "unauthorized",
    403: "unauthorized",
    408: "timeout",
    413: "over_limit",
    429: "rate_limited",
    504: "timeout",
}


def failure(reason: str, message: str, *, retryable: bool) -> BackendError:
    return BackendError(message, {"reason": reason, "retryable": retryable})


def answered(vendor: str, status: int) -> BackendError:
    reason = _REASONS.get(status, "unavailable" if status >= 500 else "refused")
    retryable = status in (408, 429) or (status >= 500 and status != 501)
    return failure(reason, f"{vendor} answered {status}: {reason.replace('_', ' ')}.", retryable=retryable)


def unreachable(vendor: str, *, timed_out: bool = False) -> BackendError:
    message = f"{vendor} did not answer in time." if timed_out else f"{vendor} could not be reached."
    return failure("timeout" if timed_out else "unavailable", message, retryable=True)
