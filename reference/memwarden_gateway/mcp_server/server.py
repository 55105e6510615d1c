"""Serves a tool set through the official `mcp` package, on either transport."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

import anyio
from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from pydantic import ValidationError

from memwarden import InvalidObjectError, MGPError, __version__
from memwarden.protocol import Json

from ..calling.memories import Memories
from ..contract.problems import first_problem
from ..settings.mcp import TOOL_SETS
from .json_rpc import SERVER_ERROR
from .tools import Answer, Arguments, Frame, Tool, ToolSet, as_line

Context = ServerRequestContext[Any, Any]
T = TypeVar("T")


def load_tool_set(name: str) -> ToolSet:
    chosen: ToolSet = resolve_name(TOOL_SETS[name])
    return chosen


def create_server(
    chosen: ToolSet, memories_of: Callable[[Context], Memories], turn: AbstractAsyncContextManager[Any] | None = None
) -> Server[Any]:
    """Each call is made within `turn`."""
    handlers = _Handlers(chosen, memories_of, turn or nullcontext())
    server: Server[Any] = Server(
        chosen.server_name,
        version=__version__,
        title="Memwarden",
        instructions=chosen.instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources if chosen.resources else None,
        on_read_resource=handlers.read_resource if chosen.resources else None,
    )
    if chosen.server_info:
        server.middleware.append(handlers.add_server_info)
    return server


class _Handlers:
    def __init__(
        self, chosen: ToolSet, memories_of: Callable[[Context], Memories], turn: AbstractAsyncContextManager[Any]
    ) -> None:
        self._chosen, self._memories_of, self._turn = chosen, memories_of, turn
        self._tools = {name: tool for tool in chosen.tools for name in (tool.name, *tool.aliases)}
        self._listings = [tool.listing() for tool in chosen.tools]
        self._resources = {resource.uri: resource for resource in chosen.resources}

    async def list_tools(self, _: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listings)

    async def call_tool(self, context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        as_frame = self._chosen.as_frame
        if not (tool := self._tools.get(asked.name)):
            message = f"No such tool. The tools are {', '.join(each.name for each in self._listings)}."
            unknown = InvalidObjectError(message, {"reason": "unknown_tool"})
            raise MCPError(*(as_frame(unknown) if as_frame else Frame(types.INVALID_PARAMS, message)))
        try:
            answer = await self._perform(context, partial(_run, tool, asked.arguments or {}))
        except MGPError as error:
            if as_frame:
                raise MCPError(*as_frame(error)) from None
            return types.CallToolResult(content=[_text(_in_words(error))], is_error=True)
        if isinstance(answer, Answer):
            return types.CallToolResult(content=[_text(answer.as_text())], structured_content=answer.structured())
        return types.CallToolResult(content=[_text(answer if isinstance(answer, str) else as_line(answer))])

    async def list_resources(self, _: Context, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[resource.listing() for resource in self._chosen.resources])

    async def read_resource(self, context: Context, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if not (resource := self._resources.get(asked.uri)):
            raise MCPError(types.INVALID_PARAMS, f"No such resource. The resources are {', '.join(self._resources)}.")
        try:
            text = await self._perform(context, resource.read)
        except MGPError as error:
            raise MCPError(SERVER_ERROR, _in_words(error)) from None
        contents = types.TextResourceContents(uri=resource.uri, mime_type=resource.mime_type, text=text)
        return types.ReadResourceResult(contents=[contents])

    async def add_server_info(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """The package's own models drop keys that they do not know."""
        result = await call_next(ctx)
        if isinstance(result, dict):
            for info in (result.get("serverInfo"), result.get("_meta", {}).get(types.SERVER_INFO_META_KEY)):
                if info:
                    info.update(self._chosen.server_info)
        return result

    async def _perform(self, context: Context, work: Callable[[Memories], Awaitable[T]]) -> T:
        client = context.session.client_params
        memories = replace(self._memories_of(context), client_name=client.client_info.name if client else None)
        async with self._turn:
            # An operation that has begun is finished and recorded, even if the client has gone.
            with anyio.CancelScope(shield=True):
                try:
                    result = await work(memories)
                except (MGPError, MCPError):
                    raise
                except Exception as error:
                    from ..governance.core.performer import internal_error

                    # The package would log the exception's message, which may quote a memory.
                    raise internal_error(error) from None
        return result


async def _run(tool: Tool, given: Json, memories: Memories) -> Answer | Json | str:
    model = tool.arguments
    return await tool.run(memories, given if isinstance(model, dict) else _read_arguments(tool.name, model, given))


def _read_arguments(tool: str, model: type[Arguments], given: Json) -> Arguments:
    fields = model.model_fields
    # Models often send null for an argument that they mean to leave out.
    given = {name: value for name, value in given.items() if value is not None or name not in fields}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise first_problem(error, "arguments", f"no such argument; {tool} takes {', '.join(fields)}") from None


def _in_words(error: MGPError) -> str:
    return f"{error.message} ({error.code})"


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
