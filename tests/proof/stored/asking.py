"""Puts a recorded question to a gateway, and compares the answer with the recorded one."""

import asyncio
import json
import re

from mcp import Client

from memwarden_gateway.mcp_server.server import create_server, load_tool_set

from ...dialects.conftest import memories_on

# A better ranking or wording is no loss, and a cursor names an event that the asking itself added.
UNSTABLE = {"score", "explanation", "message", "cursor"}


def ask(gateway, question):
    if "tool" in question:
        return asyncio.run(use_tool(gateway, **question))
    key = question.get("key")
    reply = gateway.http.post(question["path"], json=question["body"], headers={"X-MGP-API-Key": key} if key else {})
    return {"status": reply.status_code, "body": reply.json()}


async def use_tool(gateway, tool_set, tool, arguments, named):
    chosen = load_tool_set(tool_set)
    memories = memories_on(gateway, chosen.whose, **named)
    async with Client(create_server(chosen, lambda _: memories), mode="legacy") as client:
        result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    text = re.sub(r" \(Score: [\d.]+\)", "", result.content[0].text)
    return result.structured_content or (json.loads(text) if text.startswith("{") else text)


def losses(recorded, now, at=""):
    """Where `now` says less than `recorded`, or something else. It may say more."""
    if isinstance(recorded, dict) and isinstance(now, dict):
        names = recorded.keys() - UNSTABLE
        return [loss for name in names for loss in losses(recorded[name], now.get(name), f"{at}.{name}")]
    if isinstance(recorded, list) and isinstance(now, list) and len(recorded) == len(now):
        pairs = enumerate(zip(recorded, now, strict=True))
        return [loss for index, pair in pairs for loss in losses(*pair, f"{at}[{index}]")]
    return [] if recorded == now else [f"{at} was {recorded!r} and is {now!r}"]
