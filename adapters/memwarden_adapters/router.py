"""Sends each call to the backend that it names, under a deadline, and reports every failure in one form."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from typing import TypeVar

from memwarden import BackendError

from .interface import Adapter, Anchor, Hit, Record, SearchRequest
from .sql.adapter import SqlAdapter

T = TypeVar("T")

HOLDING = "holding"
DEADLINE_SECONDS = 30.0


def backend_error(backend: str, reason: str, message: str, *, retryable: bool) -> BackendError:
    return BackendError(message, {"backend": backend, "reason": reason, "retryable": retryable})


class Router:
    """Knows the serving backend, which is searched, and the holding store, which never is."""

    def __init__(self, name: str, serving: Adapter, holding: Adapter) -> None:
        self.serving = name
        self.description = serving.describe()
        self._adapters = {name: serving, HOLDING: holding}

    def adapter(self, backend: str) -> Adapter:
        return self._adapters[backend]

    def members(self) -> dict[str, Adapter]:
        """The stores behind the serving backend, by name. A lone adapter is its only member."""
        return {self.serving: self._adapters[self.serving]}

    def handle_in(self, member: str, handle: str) -> str:
        """The serving backend's handle for a record that is in that member alone."""
        return handle

    def copies(self, handle: str) -> dict[str, str]:
        """Each member that holds the record, and its own handle for it."""
        return {self.serving: handle}

    async def add(self, backend: str, records: Sequence[Record]) -> Sequence[str]:
        return await self._call(backend, self._adapters[backend].add(records))

    async def fetch(self, backend: str, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        adapter = self._adapters[backend]
        # A timer costs as much as a read of the embedded store, which it could not interrupt anyway.
        deadline_seconds = None if isinstance(adapter, SqlAdapter) else DEADLINE_SECONDS
        return await self._call(backend, adapter.fetch(partition, handles), deadline_seconds)

    async def remove(self, backend: str, partition: str, handles: Sequence[str]) -> None:
        await self._call(backend, self._adapters[backend].remove(partition, handles))

    async def search(self, request: SearchRequest, deadline_seconds: float = DEADLINE_SECONDS) -> Sequence[Hit]:
        hits = await self._call(self.serving, self._adapters[self.serving].search(request), deadline_seconds)
        for failure in request.failures:
            failure.details = {"backend": self.serving, "retryable": False, **failure.details}
        return hits

    async def linked(
        self, anchors: Sequence[Anchor], request: SearchRequest, deadline_seconds: float
    ) -> Mapping[Anchor, Sequence[Hit]]:
        return await self._call(self.serving, self._adapters[self.serving].linked(anchors, request), deadline_seconds)

    async def find_handle(self, backend: str, partition: str, key: str) -> str | None:
        return await self._call(backend, self._adapters[backend].find_handle(partition, key))

    async def check(self) -> None:
        await self._call(self.serving, self._adapters[self.serving].check())

    async def scrub(self) -> bool:
        return await self._call(self.serving, self._adapters[self.serving].scrub(), None)

    async def close(self) -> None:
        for adapter in self._adapters.values():
            await adapter.close()

    @staticmethod
    async def _call(backend: str, call: Awaitable[T], deadline_seconds: float | None = DEADLINE_SECONDS) -> T:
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
