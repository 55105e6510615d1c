"""Holds back the end of the input until each request has its answer. The package would drop those under way."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from mcp import types
from mcp.shared.message import SessionMessage


@asynccontextmanager
async def answering_all(reading: Any, writing: Any, most_owed: int) -> AsyncIterator[tuple[Any, Any]]:
    """Takes a transport's two streams, and gives the two for the server. Input waits at `most_owed` requests."""
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    owed: set[str] = set()
    answered = asyncio.Event()

    async def until_fewer_than(count: int) -> None:
        while len(owed) >= count:
            answered.clear()
            await answered.wait()

    async def pass_requests() -> None:
        async with reading, to_server:
            async for item in reading:
                message = getattr(item, "message", None)
                if isinstance(message, types.JSONRPCRequest):
                    owed.add(str(message.id))
                elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
                    owed.discard(str((message.params or {}).get("requestId")))
                await to_server.send(item)
                await until_fewer_than(most_owed)
            await until_fewer_than(1)

    async def pass_answers() -> None:
        async with writing, from_server:
            async for item in from_server:
                # The transport has failed, and raises the cause itself.
                with suppress(anyio.BrokenResourceError):
                    await writing.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    owed.discard(str(item.message.id))
                    answered.set()

    async with anyio.create_task_group() as tasks, answers:
        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_answers)
        yield requests, answers
