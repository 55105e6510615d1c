"""The official client, on each transport."""

import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

COMMAND = [sys.executable, "-m", "memwarden_gateway", "mcp"]
ACCEPT = {"Accept": "application/json, text/event-stream"}


def naming(subject="ana", tenant="acme", key=None, agent=None):
    headers = {"MGP-Subject-Id": subject, "MGP-Tenant-Id": tenant, "MGP-Agent-Id": agent, "X-MGP-API-Key": key}
    return {name: value for name, value in headers.items() if value}


@asynccontextmanager
async def over_http(gateway, mode="auto", **who):
    async with (
        httpx2.AsyncClient(headers=naming(**who), trust_env=False, verify=False, timeout=60) as http,
        Client(streamable_http_client(f"{gateway.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def on_stdio(folder, *flags, mode="auto", env=None):
    arguments = [*COMMAND[1:], *map(str, flags)]
    return Client(StdioServerParameters(command=COMMAND[0], args=arguments, cwd=folder, env=env), mode=mode)


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error and result.structured_content is None
    return result.content[0].text


async def recalled(client, query, **arguments):
    return [memory["text"] for memory in (await use(client, "recall", query=query, **arguments))["memories"]]


def message(method, number=7, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def post(gateway, body, **headers):
    return gateway.http.post("/mcp", json=body, headers={**ACCEPT, **headers})


async def live_a_life(client):
    """Uses every tool once or more, and returns the id of the memory that it forgot."""
    await use(client, "remember", statement="Ana lives in Porto", key="home")
    moved = await use(client, "remember", statement="Ana lives in Tromsø", key="home")
    memory_id = moved["memory_id"]
    again = await use(client, "remember", statement="Ana lives in Tromsø", key="home")
    assert (moved["outcome"], again) == ("created", {"memory_id": memory_id, "outcome": "deduped"})
    assert await recalled(client, "Where does Ana live?") == ["Ana lives in Tromsø"]
    await use(client, "update_memory", memory_id=memory_id, statement="Ana lives in Bergen")
    shown = (await use(client, "get_memory", memory_id=memory_id))["memory"]
    assert (shown["text"], shown["view"], shown["state"]) == ("Ana lives in Bergen", "raw", "active")
    await use(client, "update_memory", memory_id=memory_id, sensitivity="confidential")
    masked = await client.call_tool("recall", {"query": "live"})
    assert masked.structured_content["memories"][0]["view"] == "masked" and "Bergen" not in masked.model_dump_json()
    assert "MGP_POLICY_DENIED" in await refusal(client, "update_memory", memory_id=memory_id, sensitivity="public")
    assert (await use(client, "forget", memory_id=memory_id))["outcome"] == "purged"
    assert "MGP_MEMORY_NOT_FOUND" in await refusal(client, "get_memory", memory_id=memory_id)
    return memory_id
