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

from memwarden import AsyncMGPClient, MGPError

from ..settings import Settings
from .answering import answering_all
from .broken_frames import refusal_of
from .memories import Memories, over_http
from .naming import Named, Whose
from .server import create_server
from .tools import Frame, ToolSet


def serve(settings: Settings, chosen: ToolSet, named: Named, client: AsyncMGPClient | None) -> None:
    """Without a client, it opens the data folder itself."""
    # Whatever else is printed, by a library or as the audit log, now goes to standard error.
    protocol = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    opening = _connected(client, chosen.whose, named) if client else _opened(settings, chosen.whose, named)
    with suppress(BrokenPipeError), protocol:
        asyncio.run(_serve(chosen, opening, protocol))


async def _serve(chosen: ToolSet, opening: AbstractAsyncContextManager[Memories], protocol: TextIO) -> None:
    requests = _Requests()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: requests.end())
    async with opening as memories:
        server = create_server(chosen, lambda _: memories, asyncio.Lock() if chosen.runs_in_order else None)
        try:
            async with (
                stdio_server(requests, anyio.wrap_file(protocol)) as streams,
                answering_all(*streams) as (reading, writing),
            ):
                if chosen.as_frame:
                    requests.turn_away = partial(_turn_away, chosen.as_frame, streams[1])
                await server.run(reading, writing, server.create_initialization_options())
        except* BrokenPipeError:
            pass  # The client has gone without waiting for its answer.


async def _turn_away(as_frame: Callable[[MGPError], Frame], writing: Any, line: str) -> bool:
    if refusal := refusal_of(line, as_frame):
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
    from ..governance.identity import DEFAULT_TENANT, Identity
    from .in_process import InProcess

    async with open_gateway(settings) as gateway:
        yield InProcess(gateway, Identity("mcp-stdio", "agent"), named.tenant or DEFAULT_TENANT).memories(whose, named)


class _Requests(anyio.AsyncFile[str]):
    """Standard input, which a signal can end. The package's own reader waits for a line that may never come."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(0, encoding="utf-8", errors="replace", closefd=False))
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self.turn_away: Callable[[str], Awaitable[bool]] | None = None
        """Says whether it has answered a line itself."""
        threading.Thread(target=self._read, daemon=True).start()

    async def readline(self) -> str:
        while True:
            line = await self._lines.get()
            if not (self.turn_away and await self.turn_away(line)):
                return line

    def end(self) -> None:
        self._put("")

    def _read(self) -> None:
        try:
            for line in self.wrapped:
                self._put(line)
        finally:
            self.end()

    def _put(self, line: str) -> None:
        # The loop may have closed already.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
