"""One exchange of streamable HTTP. Nothing is kept between two, so any worker can answer."""

import asyncio
from collections.abc import Callable

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message, Scope

from ..calling.memories import Memories
from ..settings import Settings
from .server import Context, create_server, load_tool_set

_MEMORIES = "memwarden.memories"


class Streamable:
    def __init__(self, settings: Settings) -> None:
        chosen = load_tool_set(settings.mcp_tools)
        self.whose = chosen.whose
        self._server = create_server(chosen, _memories_of)
        self._limit = settings.max_body_bytes

    async def answer(self, scope: Scope, body: bytes, memories: Callable[[], Memories]) -> tuple[int, bytes]:
        """The status and the body. `memories` is asked for only by a tool call or a read."""
        # It never tells of a disconnection, so an exchange runs to its end.
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": body})
        sent: list[Message] = []

        async def send(message: Message) -> None:
            sent.append(message)

        manager = StreamableHTTPSessionManager(
            self._server, json_response=True, stateless=True, max_request_body_size=self._limit
        )
        async with manager.run():
            await manager.handle_request({**scope, _MEMORIES: memories}, unread.get, send)
        return sent[0]["status"], b"".join(message.get("body", b"") for message in sent)


def _memories_of(context: Context) -> Memories:
    assert context.request is not None
    memories: Memories = context.request.scope[_MEMORIES]()
    return memories
