"""Remember over MCP's stdio transport, then recall and forget over HTTP. Needs a gateway at MGP_URL."""

import asyncio
import os
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")


async def call(client: Client, tool: str, **arguments: str) -> Any:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content)
    return result.structured_content


async def main() -> None:
    # What a desktop client does: it starts `memwarden mcp`, whose flags say whose memory this is.
    flags = ["--url", URL, "--tenant", "example-mcp", "--subject", "ana"]
    process = StdioServerParameters(command=sys.executable, args=["-m", "memwarden_gateway", "mcp", *flags])
    async with Client(process) as client:
        print("Tools:", ", ".join(tool.name for tool in (await client.list_tools()).tools))
        written = await call(client, "remember", statement="Ana lives in Oslo", key="home")
        print("Over stdio:", written["outcome"])

    # Over HTTP, the headers say so, or a key that is bound to her.
    async with (
        httpx2.AsyncClient(headers={"MGP-Tenant-Id": "example-mcp", "MGP-Subject-Id": "ana"}) as http,
        Client(streamable_http_client(f"{URL}/mcp", http_client=http)) as client,
    ):
        for memory in (await call(client, "recall", query="Where does Ana live?"))["memories"]:
            print("Over HTTP:", memory["text"])
        print("Forgetting:", (await call(client, "forget", memory_id=written["memory_id"]))["outcome"])


asyncio.run(main())
