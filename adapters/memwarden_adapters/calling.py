"""Calls a backend under a deadline, and reports every failure in one form."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from memwarden import BackendError

T = TypeVar("T")

DEADLINE_SECONDS = 30.0


def backend_error(backend: str, reason: str, message: str, *, retryable: bool) -> BackendError:
    return BackendError(message, {"backend": backend, "reason": reason, "retryable": retryable})


def cause_of(error: BaseException) -> str:
    """A library's own message may quote the content, so only its code or type is passed on."""
    if isinstance(error, OSError) and error.errno and type(error).__module__ == "builtins":
        return os.strerror(error.errno)
    return getattr(error, "sqlite_errorname", None) or type(error).__name__


@asynccontextmanager
async def between_checks(check: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """For a removal. A wrong address, or a proxy in an outage, answers "not found" to everything."""
    await check()
    yield
    await check()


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
        reason, cause = ("timeout",) * 2 if isinstance(error, TimeoutError) else (type(error).__name__, cause_of(error))
        raise backend_error(backend, reason, f"The {backend} backend failed: {cause}.", retryable=True) from error
