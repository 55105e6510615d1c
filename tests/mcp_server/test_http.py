"""`/mcp`."""

import pytest
from mcp import MCPError

from .clients import ACCEPT, live_a_life, message, naming, over_http, post, recalled, refusal, use

pytestmark = pytest.mark.anyio

REMEMBER = message("tools/call", name="remember", arguments={"statement": "Ana likes tea"})


def denials(gateway):
    events = gateway.admin().events()
    return [(e["action"], e["decision"]["reason_code"]) for e in events if e["decision"]["decision"] == "deny"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_every_tool_works_and_is_audited_without_content(gateway, mode):
    async with over_http(gateway, mode, agent="editor") as client:
        await live_a_life(client)
    events = [event for event in gateway.admin().events() if event["policy_context"].get("channel") == "mcp"]
    # The expiry is that of the memory that was superseded.
    expected = "write expire write write search update read update search update purge read"
    assert [event["action"] for event in events] == expected.split()
    assert {(e["actor"]["id"], e["policy_context"]["acting_for_subject"]["id"]) for e in events} == {("editor", "ana")}
    assert "Bergen" not in str(events)


async def test_subjects_and_tenants_are_kept_apart(gateway):
    async with over_http(gateway) as ana:
        private = (await use(ana, "remember", statement="Ana likes tea"))["memory_id"]
        await use(ana, "remember", statement="The office has tea", scope="org")
        for who, visible in (({"subject": "bo"}, ["The office has tea"]), ({"tenant": "globex"}, [])):
            async with over_http(gateway, **who) as other:
                assert await recalled(other, "tea") == visible
                await refusal(other, "get_memory", memory_id=private)
                await refusal(other, "update_memory", memory_id=private, statement="Ana hates tea")
                await refusal(other, "forget", memory_id=private)
        assert await recalled(ana, "Ana") == ["Ana likes tea"]


async def test_identity_is_the_keys_else_the_headers_else_the_settings(start_gateway):
    gateway = start_gateway(mcp_subject="cy", mcp_tenant="initech", mcp_agent="clerk")
    key = gateway.key("agent", subject="ana", agent="helper")
    for who, (subject, tenant, agent) in [
        ({"subject": None, "tenant": None, "key": key}, ("ana", "acme", "helper")),
        ({"subject": "bo", "tenant": "globex", "agent": "editor"}, ("bo", "globex", "editor")),
        ({"subject": None, "tenant": None}, ("cy", "initech", "clerk")),
    ]:
        async with over_http(gateway, **who) as client:
            memory_id = (await use(client, "remember", statement="Tea is at four"))["memory_id"]
        assert gateway.agent(subject, tenant=tenant).get(memory_id).memory["asserted_by"]["id"] == agent


async def test_a_header_that_contradicts_the_key_is_refused_and_recorded(gateway):
    key = gateway.key("agent", subject="ana", agent="helper")
    for who in ({"subject": "bo"}, {"tenant": "globex"}, {"agent": "editor"}):
        async with over_http(gateway, key=key, **who) as client:
            assert "MGP_POLICY_DENIED" in await refusal(client, "recall", query="tea")
    assert denials(gateway) == [("search", f"{name}_mismatch") for name in ("subject", "tenant", "agent")]


async def test_no_subject_is_guessed(gateway):
    async with over_http(gateway, subject=None) as client:
        assert "Set the MGP-Subject-Id header" in await refusal(client, "remember", statement="Ana likes tea")


async def test_no_key_gives_a_model_more_than_an_agent_has(gateway):
    bos = gateway.agent("bo").write("Bo likes tea").id
    gateway.agent().write("Ana earns 90", sensitivity="confidential")
    for key in (gateway.admin_key, gateway.key("reviewer")):
        async with over_http(gateway, key=key) as client:
            assert await recalled(client, "earns") == ["***"]
            assert "MGP_SCOPE_VIOLATION" in await refusal(client, "forget", memory_id=bos)
    auditor = gateway.key("auditor")
    async with over_http(gateway, key=auditor) as client:
        assert "Only these roles" in await refusal(client, "recall", query="earns")
    assert gateway.agent(key=auditor, headers={"MGP-As-Agent": "true"}).get(bos).refusal == (403, "role_required")


async def test_a_stranger_gets_401_and_its_tool_call_is_recorded(start_gateway):
    gateway = start_gateway(auth_mode="api_key")
    key = gateway.key("agent")
    for body in (REMEMBER, message("tools/list"), "nonsense"):
        reply = post(gateway, body, **naming(subject=None))
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert denials(gateway) == [("write", "unauthenticated")]
    with pytest.raises(ExceptionGroup) as raised:
        async with over_http(gateway, key="wrong"):
            pass
    assert raised.group_contains(MCPError, match="A valid credential is required")
    async with over_http(gateway, key=key) as client:
        assert await recalled(client, "tea") == []


def test_each_message_counts_once_against_the_rate_limit(start_gateway):
    gateway = start_gateway(rate_limit=3)
    for body in (message("tools/list"), REMEMBER, REMEMBER):
        assert not post(gateway, body, **naming()).json()["result"].get("isError")
    assert "limited to 3 requests" in post(gateway, REMEMBER, **naming()).json()["result"]["content"][0]["text"]
    for body in (message("tools/list"), message("tools/call", name="recall")):
        reply = post(gateway, body, **naming())
        assert (reply.status_code, reply.headers["retry-after"], reply.json()["id"]) == (429, "20", 7)
    assert denials(gateway) == [("write", "rate_limited")]


def test_the_gateways_guards_apply(start_gateway):
    gateway = start_gateway(max_body_bytes=1000)
    assert post(gateway, REMEMBER, **naming(), Origin="http://site.example").status_code == 403
    assert post(gateway, REMEMBER, **naming(), Host="site.example").status_code == 403
    large = post(gateway, message("ping", padding="x" * 1000))
    assert large.status_code == 413 and "max_body_bytes" in large.json()["error"]["message"]
    assert post(gateway, REMEMBER, **naming("x" * 513)).json()["error"]["message"].startswith("MGP-Subject-Id: over")
    broken = gateway.http.post("/mcp", content="{", headers={**ACCEPT, "Content-Type": "application/json"})
    assert (broken.status_code, broken.json()["error"]["code"]) == (400, -32700)
    assert [gateway.http.request(method, "/mcp").status_code for method in ("GET", "DELETE")] == [405, 405]
    assert gateway.agent().found("tea") == []


def test_any_gateway_on_the_store_can_answer_any_message(gateway, start_gateway):
    hello = message(
        "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"}
    )
    greeted = post(gateway, hello)
    assert greeted.json()["result"]["serverInfo"]["name"] == "memwarden" and "mcp-session-id" not in greeted.headers
    assert post(start_gateway(gateway.data_dir), REMEMBER, **naming()).status_code == 200
    assert gateway.agent().found("tea") == ["Ana likes tea"]


def test_a_subscription_is_refused_and_not_left_open(gateway):
    version, method = "2026-07-28", "subscriptions/listen"
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    body = message(method, _meta=meta, notifications={"toolsListChanged": True})
    reply = post(gateway, body, **{"MCP-Protocol-Version": version, "Mcp-Method": method})
    assert reply.json()["error"]["code"] == -32601
