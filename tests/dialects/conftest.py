"""One gateway for a module, one tenant for a test, and the official MCP client without a process or a socket.

async with tools("amp", agent="helper") as client:
    await client.call_tool("amp.stats", {})
gateway.agent("ana", tenant=tenant).found("tea")
"""

import asyncio
from dataclasses import replace

import pytest
from mcp import Client

from memwarden_gateway.calling.in_process import InProcess
from memwarden_gateway.calling.naming import Named
from memwarden_gateway.governance.core.identity import Identity
from memwarden_gateway.mcp_server.server import create_server, load_tool_set

from ..support.servers import shared_gateway


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, sqlite_template):
    with shared_gateway(tmp_path_factory.mktemp("data"), sqlite_template, consolidate_every="never") as gateway:
        yield gateway


def memories_on(gateway, whose="agent", *, tenant=None, subject=None, agent=None, project=None):
    """What `memwarden mcp` has with those flags, usable from any event loop."""
    direct = InProcess(gateway.gateway, Identity("mcp-stdio", "agent"), tenant)

    async def send(*call):
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(direct(*call), gateway._loop))

    named = Named(subject and {"kind": "user", "id": subject}, agent, tenant, project)
    return replace(direct.memories(whose, named), send=send)


@pytest.fixture
def tools(gateway, tenant):
    """Takes a tool set or its name, and `subject`, `agent` or `project` as `memwarden mcp` takes the flags."""

    def connect(tool_set, *, on=gateway, tenant=tenant, client_info=None, **named):
        chosen = load_tool_set(tool_set) if isinstance(tool_set, str) else tool_set
        memories = memories_on(on, chosen.whose, tenant=tenant, **named)
        return Client(create_server(chosen, lambda _: memories), mode="legacy", client_info=client_info)

    return connect
