"""Serves a tool set through the official `mcp` package, on either transport."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from pydantic import ValidationError

from memwarden import MGPError, __version__

from ..contract.problems import field_path, invalid
from ..settings.mcp import TOOL_SETS
from .memories import Memories
from .tools import Arguments, Tool, ToolSet

Context = ServerRequestContext[Any, Any]


def create_server(tool_set: str, memories_of: Callable[[Context], Memories]) -> Server[Any]:
    chosen: ToolSet = resolve_name(TOOL_SETS[tool_set])
    tools = {tool.name: tool for tool in chosen.tools}
    listings = [tool.listing() for tool in chosen.tools]

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listings)

    async def call_tool(context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        if not (tool := tools.get(asked.name)):
            raise MCPError(types.INVALID_PARAMS, f"No such tool. The tools are {', '.join(tools)}.")
        try:
            memories, arguments = memories_of(context), _read_arguments(tool, asked.arguments or {})
            # An operation that has begun is finished and recorded, even if the client has gone.
            with anyio.CancelScope(shield=True):
                answer = await tool.run(memories, arguments)
        except MGPError as error:
            return types.CallToolResult(content=[_text(f"{error.message} ({error.code})")], is_error=True)
        return types.CallToolResult(content=[_text(answer.as_text())], structured_content=answer.structured())

    return Server(
        "memwarden",
        version=__version__,
        title="Memwarden",
        instructions=chosen.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _read_arguments(tool: Tool, given: dict[str, Any]) -> Arguments:
    fields = tool.arguments.model_fields
    # Models often send null for an argument that they mean to leave out.
    given = {name: value for name, value in given.items() if value is not None or name not in fields}
    try:
        return tool.arguments.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        is_unknown = problem["type"] == "extra_forbidden"
        message = f"no such argument; {tool.name} takes {', '.join(fields)}" if is_unknown else problem["msg"]
        raise invalid(field_path(problem["loc"] or ["arguments"]), message) from None


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
