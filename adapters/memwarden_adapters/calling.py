"""Calls a backend under a deadline, and reports every failure in one form."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from memwarden import BackendError

T = TypeVar("T")

DEADLINE_SECONDS = 30.0


def backend_error(backend: str, reason: str, message: str, *, retryable: bool) -> BackendError:
    return BackendError(message, {"backend": backend, "reason": reason, "retryable": retryable})


async def call_backend(backend: str, call: Awaitable[T], deadline_seconds: float | None = DEADLINE_SECONDS) -> T:
    try:
        if deadline_seconds is None:
            return await call
        async with asyncio.timeout(deadline_seconds):
            return await call
    except BackendError as error:
        error.details = {"backend": backend, "reason": "failed", "retryable": False, **error.details}
        raise
    except Exception as error:
        # A library's own message may quote the content, so only its type is passed on.
        reason = "timeout" if isinstance(error, TimeoutError) else type(error).__name__
        raise backend_error(backend, reason, f"The {backend} backend failed: {reason}.", retryable=True) from error
