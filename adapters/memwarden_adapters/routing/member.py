"""One store behind a router. Its failures carry its name, and once it hangs it is not waited for at length again."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from memwarden import BackendError

from ..calling import DEADLINE_SECONDS, call_backend
from ..interface import Adapter

T = TypeVar("T")

# Less than the router's own, so that the failure names the member.
_CALL_SECONDS = DEADLINE_SECONDS - 2
_CHECK_SECONDS = 5.0
_REST_SECONDS = 1.0


class Member:
    def __init__(self, name: str, adapter: Adapter) -> None:
        self.name = name
        self.adapter = adapter
        self.description = adapter.describe()
        self.has_failed = False
        """At the last call."""
        self._is_late = False
        self._silent_for = self._rests_until = 0.0

    async def call(self, work: Callable[[Adapter], Awaitable[T]], seconds: float | None = _CALL_SECONDS) -> T:
        return await self._noting(self._if_awake(work, _CHECK_SECONDS), seconds)

    async def scrub(self) -> bool:
        """Rewriting our own files takes as long as it takes. A service gets no longer than for any call."""
        seconds = None if self.description.erasure == "bytes_gone" else _CALL_SECONDS
        return await self.call(lambda adapter: adapter.scrub(), seconds)

    async def read(self, work: Callable[[Adapter], Awaitable[T]], patience: float) -> T:
        """Waits for a member that is slow, but only `patience` seconds for one that does not answer a check either."""

        async def watched(adapter: Adapter) -> T:
            task = asyncio.ensure_future(work(adapter))
            try:
                if not (await asyncio.wait([task], timeout=patience / 3))[0]:
                    try:
                        await self._require_answer(patience * 2 / 3)
                    except Exception:
                        if not task.done():
                            raise
                return await task
            finally:
                task.cancel()

        return await self._noting(self._if_awake(watched, patience * 2 / 3), _CALL_SECONDS)

    async def _noting(self, call: Awaitable[T], seconds: float | None) -> T:
        try:
            result = await call_backend(self.name, call, seconds)
        except BackendError as error:
            error.details["backend"] = self.name
            self.has_failed, self._is_late = True, error.details["reason"] == "timeout"
            raise
        self.has_failed = self._is_late = False
        return result

    async def _if_awake(self, work: Callable[[Adapter], Awaitable[T]], seconds: float) -> T:
        if self._is_late:
            await self._require_answer(seconds)
        return await work(self.adapter)

    async def _require_answer(self, seconds: float) -> None:
        # Otherwise a run of calls would each wait as long again.
        if seconds <= self._silent_for and time.monotonic() < self._rests_until:
            raise TimeoutError
        try:
            async with asyncio.timeout(seconds):
                await self.adapter.check()
        except TimeoutError:
            self._silent_for, self._rests_until = seconds, time.monotonic() + _REST_SECONDS
            raise


async def together(calls: Mapping[str, Awaitable[T]]) -> tuple[dict[str, T], dict[str, BackendError]]:
    """The answers and the failures, by member. One member's failure never cuts another's call short."""
    answers: dict[str, T] = {}
    failures: dict[str, BackendError] = {}
    for name, outcome in zip(calls, await asyncio.gather(*calls.values(), return_exceptions=True), strict=True):
        if isinstance(outcome, BackendError):
            failures[name] = outcome
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            answers[name] = outcome
    return answers, failures


def raise_any(failures: Mapping[str, BackendError]) -> None:
    """One that a retry cannot cure comes first."""
    if failures:
        raise min(failures.values(), key=lambda error: bool(error.details["retryable"]))
