"""Calls hosted Mem0 through its SDK, on threads, and turns its failures into ours."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import httpx

from memwarden import BackendError

from ..failures import answered, unreachable
from ..fan_out import fan_out
from .sdk import Mem0Error, MemoryClient

T = TypeVar("T")
Each = TypeVar("Each")

_AT_ONCE = 16


def bad_reply(message: str = "Mem0's reply was not understood.") -> BackendError:
    return BackendError(message, {"reason": "bad_reply", "retryable": False})


class Connection:
    """The SDK's asynchronous client is no use here: its constructor blocks on the network, with no timeout."""

    def __init__(self, key: str, url: str | None, timeout_seconds: float) -> None:
        self._http = httpx.Client(timeout=timeout_seconds, limits=httpx.Limits(max_connections=2 * _AT_ONCE))
        self._connect = partial(MemoryClient, api_key=key, host=url, client=self._http)
        self._client: Any = None
        self._connecting: asyncio.Future[Any] | None = None
        self._threads = ThreadPoolExecutor(2 * _AT_ONCE, "mem0")

    async def call(self, work: Callable[[Any], T]) -> T:
        if self._client is None:
            # Callers share one attempt, so that they do not queue behind each other's timeouts.
            if self._connecting is None or self._connecting.done():
                self._connecting = self._start(self._connect)
            self._client = await asyncio.shield(self._connecting)
        return await self._start(partial(work, self._client))

    async def for_each(self, work: Callable[[Any, Each], T], values: Sequence[Each]) -> list[T]:
        return await fan_out(lambda value: self.call(lambda client: work(client, value)), values, _AT_ONCE)

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)
        self._http.close()

    def _start(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, _translating, work)


def _translating(work: Callable[[], T]) -> T:
    try:
        return work()
    except (Mem0Error, httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
        failure = _failure(error)
    # Outside the handler, so that no traceback carries Mem0's message.
    raise failure


def _failure(error: BaseException | None) -> BackendError:
    """The SDK wraps httpx's errors in several ways, and its constructor makes ValueError of any status."""
    while error is not None:
        if isinstance(error, httpx.HTTPStatusError):
            return answered("Mem0", error.response.status_code)
        if isinstance(error, httpx.RequestError):
            return unreachable("Mem0", timed_out=isinstance(error, httpx.TimeoutException))
        error = error.__context__
    return bad_reply()
