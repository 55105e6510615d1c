"""Serves one client on standard input and output, until it closes the input or sends a signal."""

import asyncio
import os
import signal
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from typing import Any, TextIO

import anyio
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from memwarden import AsyncMGPClient, InvalidObjectError, MGPError

from ..calling.memories import Memories, over_http
from ..calling.naming import Named, Whose
from ..contract.density import check_density
from ..contract.problems import over_limit
from ..settings import Settings
from .answering import answering_all
from .broken_frames import TooLarge, refusal_of
from .server import create_server
from .tools import Frame, ToolSet

_LINES_AHEAD = 4
_SKIPPED_BYTES_A_STEP = 2**20


def serve(settings: Settings, chosen: ToolSet, named: Named, client: AsyncMGPClient | None) -> None:
    """Without a client, it opens the data folder itself."""
    # Whatever else is printed, by a library or as the audit log, now goes to standard error.
    protocol = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    opening = _connected(client, chosen.whose, named) if client else _opened(settings, chosen.whose, named)
    with suppress(BrokenPipeError), protocol:
        asyncio.run(_serve(settings, chosen, opening, protocol))


async def _serve(
    settings: Settings, chosen: ToolSet, opening: AbstractAsyncContextManager[Memories], protocol: TextIO
) -> None:
    requests = _Requests(settings)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: requests.end())
    async with opening as memories:
        server = create_server(chosen, lambda _: memories, asyncio.Lock() if chosen.runs_in_order else None)
        try:
            async with (
                stdio_server(requests, anyio.wrap_file(protocol)) as streams,
                answering_all(streams[0], streams[1], settings.max_requests) as (reading, writing),
            ):
                requests.turn_away = partial(_turn_away, chosen.as_frame, streams[1])
                await server.run(reading, writing, server.create_initialization_options())
        except* BrokenPipeError:
            pass  # The client has gone without waiting for its answer.


async def _turn_away(as_frame: Callable[[MGPError], Frame] | None, writing: Any, line: str | TooLarge) -> bool:
    if refusal := line.refusal(as_frame) if isinstance(line, TooLarge) else as_frame and refusal_of(line, as_frame):
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
            await writing.send(SessionMessage(refusal))
    return refusal is not None


@asynccontextmanager
async def _connected(client: AsyncMGPClient, whose: Whose, named: Named) -> AsyncIterator[Memories]:
    async with client:
        yield named.memories(over_http(client), whose)


@asynccontextmanager
async def _opened(settings: Settings, whose: Whose, named: Named) -> AsyncIterator[Memories]:
    from ..assembly import open_gateway
    from ..calling.in_process import InProcess
    from ..governance.core.identity import DEFAULT_TENANT, Identity

    async with open_gateway(settings) as gateway:
        yield InProcess(gateway, Identity("mcp-stdio", "agent"), named.tenant or DEFAULT_TENANT).memories(whose, named)


class _Requests(anyio.AsyncFile[str]):
    """Standard input, which a signal can end. The package's own reader waits for a line that may never come."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(os.fdopen(0, encoding="utf-8", errors="replace", closefd=False))
        self._loop = asyncio.get_running_loop()
        self._settings = settings
        self._lines: asyncio.Queue[str | TooLarge] = asyncio.Queue()
        self._room = threading.Semaphore(_LINES_AHEAD)
        self.turn_away: Callable[[str | TooLarge], Awaitable[bool]] | None = None
        """Says whether it has answered a line itself."""
        threading.Thread(target=self._read, daemon=True).start()

    async def readline(self) -> str:
        while True:
            line = await self._lines.get()
            self._room.release()
            if not (self.turn_away and await self.turn_away(line)) and isinstance(line, str):
                return line

    def end(self) -> None:
        self._put("")

    def _read(self) -> None:
        source, limit = self.wrapped.buffer, self._settings.max_body_bytes  # type: ignore[attr-defined]
        try:
            while self._room.acquire() and (line := source.readline(limit + len(b"\r\n"))):
                self._put(self._checked(line))
                while line and not line.endswith(b"\n"):
                    line = source.readline(_SKIPPED_BYTES_A_STEP)
        finally:
            self.end()

    def _checked(self, line: bytes) -> str | TooLarge:
        try:
            if len(line.removesuffix(b"\n").removesuffix(b"\r")) > (limit := self._settings.max_body_bytes):
                raise over_limit("frame", "max_body_bytes", limit, "bytes", status=413)
            check_density(line, self._settings)
        except InvalidObjectError as error:
            return TooLarge.of(line, error)
        return line.decode(errors="replace")

    def _put(self, line: str | TooLarge) -> None:
        # The loop may have closed already.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
