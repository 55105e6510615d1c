"""Calls to Zep: a few at a time, patient with its rate limit, and failing only with BackendError."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from functools import partial
from time import monotonic
from typing import Any, TypeVar

import httpx
from zep_cloud.client import AsyncZep
from zep_cloud.core.api_error import ApiError
from zep_cloud.core.parse_error import ParsingError

from memwarden import BackendError

from ..failures import answered, failure, unreachable
from .options import Options

T = TypeVar("T")

PAGE_SIZE = 50
_AT_ONCE = 8
_FIRST_POLL_SECONDS = 0.05


def required(value: T | None) -> T:
    """The SDK makes every field of a reply optional."""
    if value is None:
        raise _bad_reply()
    return value


async def together(calls: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The first failure stops the rest, so that nothing is still being sent once the caller has been told."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(call) for call in calls]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


class Connection:
    def __init__(self, options: Options) -> None:
        key, seconds = options.key(), options.timeout_seconds
        self._wait_seconds = options.wait_seconds
        self._http = httpx.AsyncClient(timeout=seconds)
        # The SDK would repeat an add whose outcome is unknown, and sleep past the gateway's deadline.
        zep = AsyncZep(
            base_url=options.base_url(), api_key=key, timeout=seconds, max_retries=0, httpx_client=self._http
        )
        # Each is imported on first use, which must not happen on the event loop.
        self.users, self.graphs, self.episodes, self.tasks = zep.user, zep.graph, zep.graph.episode, zep.task
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._has_answered = False

    async def call(self, send: Callable[[], Awaitable[T]], *, none_on: tuple[int, ...] = ()) -> T | None:
        answer = await self._call(send, none_on)
        if answer is None and none_on and not self._has_answered:
            # At a wrong address everything is "not found".
            await self._call(partial(self.users.list, page_size=1), ())
        self._has_answered = True
        return answer

    async def _call(self, send: Callable[[], Awaitable[T]], none_on: tuple[int, ...]) -> T | None:
        """Only a 429 is repeated: that request is known not to have been carried out."""
        async with self._turns:
            deadline = monotonic() + self._wait_seconds
            while True:
                try:
                    return await send()
                except ApiError as error:
                    status, pause = error.status_code or 0, _retry_after(error)
                except httpx.RequestError as error:
                    raise unreachable("Zep", timed_out=isinstance(error, httpx.TimeoutException)) from None
                except ParsingError as error:
                    status, pause = error.status_code or 0, _retry_after(error)
                if status in none_on:
                    return None
                if status != 429 or monotonic() + pause > deadline:
                    raise _bad_reply() if status < 300 else answered("Zep", status)
                await asyncio.sleep(pause)

    async def until(self, is_done: Callable[[], Awaitable[bool]]) -> bool:
        """Polls for as long as Zep's background work is waited for."""
        deadline, pause = monotonic() + self._wait_seconds, _FIRST_POLL_SECONDS
        while not await is_done():
            if (left := deadline - monotonic()) <= 0:
                return False
            await asyncio.sleep(min(pause, left))
            pause *= 2
        return True

    async def close(self) -> None:
        await self._http.aclose()


def _retry_after(error: ApiError | ParsingError) -> int:
    seconds = (error.headers or {}).get("retry-after", "")
    return max(1, int(seconds)) if seconds.isdecimal() else 1


def _bad_reply() -> BackendError:
    return failure("bad_reply", "Zep's reply could not be read.", retryable=False)
