"""One store behind every protocol: what one writes the others read, and one erasure reaches them all."""

import json
import re
from contextlib import AsyncExitStack

import pytest

from ..support.servers import eventually

pytestmark = pytest.mark.anyio

AGENT = "assistant"
SCOPE = {"agent_id": AGENT, "user_id": "ana"}
PROJECT = {"kind": "custom", "id": "project:shop"}
# Each writer's own word. All the texts also hold "tea".
OF_ANA = {"mgpwalrus", "ownotter", "ampbadger", "restheron", "wirelynx", "routemole", "brainvole", "prefstoat"}
WORDS = {*OF_ANA, "teamtapir"}


class Everyone:
    """Ana's clients, one for each protocol and transport."""

    def __init__(self, gateway, tenant, clients):
        self.gateway, self.tenant, self.clients = gateway, tenant, clients
        self.mgp = gateway.agent("ana", tenant=tenant, name=AGENT)

    async def use(self, tool_set, tool, **arguments):
        result = await self.clients[tool_set].call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def post(self, path, **body):
        reply = self.gateway.http.post(path, json=body, headers={"MGP-Tenant-Id": self.tenant})
        assert reply.is_success, reply.text
        return reply.text

    async def write(self):
        assert self.mgp.write("tea mgpwalrus").status == 200
        await self.use("memwarden", "remember", statement="tea ownotter")
        await self.use("amp", "amp.encode", content="tea ampbadger", scope=SCOPE, metadata={"seen": "ampbadger"})
        self.post("/v1/memories", content="tea restheron", scope=SCOPE)
        await self.use("memorywire", "remember", content="tea wirelynx", user_id="ana")
        self.post("/memorywire/remember", content="tea routemole", type="episodic", **SCOPE)
        for _ in range(2):
            await self.use("amp-memory", "add_memory", content="tea brainvole", metadata='{"seen": "brainvole"}')
        await self.use("amp-memory", "consolidate_memories")
        await self.use("ai-memory", "amp_write", type="preference", msg="tea prefstoat")
        await self.use("ai-memory", "amp_write", type="gotcha", msg="tea teamtapir", detail="teamtapir at length")

    async def read(self):
        """For each reader, the words that it shows."""
        recent = await self.clients["amp-memory"].read_resource("amp://memory/recent")
        answers = {
            "mgp search": json.dumps(self.mgp.results("tea", limit=50)),
            "mgp export": json.dumps(self.mgp.exported()),
            "memwarden": await self.use("memwarden", "recall", query="tea", limit=50),
            "amp": await self.use("amp", "amp.recall", query="tea", scope=SCOPE, top_k=50),
            "amp export": self.post("/v1/memories/export", scope=SCOPE),
            "memorywire": await self.use("memorywire", "recall", query="tea", k=50),
            "memorywire route": self.post("/memorywire/recall", query="tea", k=50, **SCOPE),
            "amp-memory": await self.use("amp-memory", "search_memory", query="tea", limit=50, neighbor_window=2),
            "amp-memory recent": recent.contents[0].text,
            "ai-memory": await self.use("ai-memory", "amp_search", query="tea"),
            "ai-memory handoff": await self.use("ai-memory", "amp_handoff"),
        }
        return {reader: set(re.findall("|".join(WORDS), answer)) for reader, answer in answers.items()}

    def erase(self, subject):
        assert self.gateway.admin(tenant=self.tenant).call("ext/subject/erase", subject=subject).status == 200


@pytest.fixture
async def everyone(gateway, tenant, tools):
    flags = {
        "memwarden": {"subject": "ana"},
        "amp": {},
        "memorywire": {},
        "amp-memory": {"subject": "ana"},
        "ai-memory": {"subject": "ana", "project": "shop"},
    }
    async with AsyncExitStack() as stack:
        clients = {name: await stack.enter_async_context(tools(name, agent=AGENT, **flags[name])) for name in flags}
        yield Everyone(gateway, tenant, clients)


async def test_each_reads_what_the_others_wrote_until_the_subjects_are_erased(everyone, gateway, tenant):
    bo = gateway.agent("bo", tenant=tenant, name="other")
    bo.write("coffee bystander")
    await everyone.write()
    shown = await everyone.read()
    expected = dict.fromkeys(shown, WORDS) | dict.fromkeys(("amp", "amp export", "memorywire route"), OF_ANA)
    expected |= {"ai-memory": {"prefstoat", "teamtapir"}, "ai-memory handoff": {"teamtapir"}}
    assert shown == expected
    assert all(map(gateway.files_holding, WORDS))

    everyone.erase(everyone.mgp.subject)
    assert await everyone.read() == {reader: words - OF_ANA for reader, words in expected.items()}
    everyone.erase(PROJECT)
    assert await everyone.read() == {reader: set() for reader in expected}
    eventually(lambda: not any(map(gateway.files_holding, WORDS)))
    assert bo.found("coffee") == ["coffee bystander"] and gateway.files_holding("bystander")


async def test_what_policy_masks_is_masked_in_every_protocol(everyone):
    await everyone.write()
    for memory in everyone.mgp.exported():
        if memory["backend_ref"]["mgp_state"] == "active":
            assert everyone.mgp.patch(memory["memory_id"], sensitivity="confidential").status == 200
    assert not set().union(*(await everyone.read()).values())
    assert everyone.mgp.found("tea") == ["***"] * len(WORDS)
