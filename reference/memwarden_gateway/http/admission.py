"""Bounds the requests that a process works on, and the bodies that it holds. What does not fit is refused, not queued.

Every queue further in, such as that for a commit, is filled by these requests, and so is bounded too.
"""

import gc
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from starlette.types import Message, Receive, Scope, Send

from memwarden import MGPError

from ..overload import overloaded
from ..settings import Settings
from .requests import LIGHT_BODY_BYTES, Headers

Serve: TypeAlias = Callable[[Scope, Receive, Send, Headers], Awaitable[None]]
Refuse: TypeAlias = Callable[[Scope, Send, MGPError], Awaitable[None]]

# A supervisor would restart a gateway that was too busy to say that it is alive.
PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
_LEAST_ROOM_BYTES = 64 * 2**20
_BYTES_A_COLLECTION = 32 * 2**20


class Admission:
    def __init__(self, settings: Settings, serve: Serve, refuse: Refuse) -> None:
        self._serve, self._refuse = serve, refuse
        self._most_requests = settings.max_requests
        self._room = max(2 * settings.max_body_bytes, _LEAST_ROOM_BYTES)
        self._requests = self._bytes = self._uncollected = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if scope["path"] in PROBES:
            await self._serve(scope, receive, send, headers)
        elif self._requests >= self._most_requests:
            await self._refuse(scope, send, overloaded("requests at once", self._most_requests, "max_requests"))
        else:
            self._requests += 1
            try:
                size = int(headers.get(b"content-length", 0))
                if size > LIGHT_BODY_BYTES or b"transfer-encoding" in headers:
                    size = await self._serve_weighed(scope, receive, send, headers)
                else:
                    await self._serve(scope, receive, send, headers)
            finally:
                self._requests -= 1
            # An error and its frames form a cycle that holds the body, and Python counts objects, not bytes.
            self._uncollected += size
            if self._uncollected >= _BYTES_A_COLLECTION:
                self._uncollected = 0
                gc.collect()

    async def _serve_weighed(self, scope: Scope, receive: Receive, send: Send, headers: Headers) -> int:
        """Counts bytes as they arrive, so that announcing a large body reserves nothing. Returns how many came."""
        held = 0

        async def weighing() -> Message:
            nonlocal held
            message = await receive()
            size = len(message.get("body", b""))
            held, self._bytes = held + size, self._bytes + size
            if held > LIGHT_BODY_BYTES and self._bytes > self._room:
                raise overloaded("bytes of large request bodies at once", self._room)
            return message

        try:
            await self._serve(scope, weighing, send, headers)
        finally:
            self._bytes -= held
        return held
