"""What every dialect stands on: bounds, HTTP routes and stdio."""

import json
import subprocess

import pytest
from mcp import MCPError, types

from memwarden import AsyncMGPClient, PolicyDeniedError
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._finding import FIND
from memwarden_gateway.calling.memories import over_http
from memwarden_gateway.calling.naming import Named
from memwarden_gateway.dialects.routing import Response, Route, Routes
from memwarden_gateway.http import dialect_route
from memwarden_gateway.mcp_server.tools import Frame, Tool, ToolSet

from ..mcp_server.clients import COMMAND, message, naming
from ..support.agents import user
from ..support.servers import clean_environment

pytestmark = pytest.mark.anyio


async def listed(memories, agent=None, subject=None):
    acting = memories.acting_as(agent=agent, subject=subject and user(subject))
    page = await acting.call(FIND, across="own_writes")
    return sorted(view["consumable_text"] for view in page["results"])


async def list_route(memories, request):
    return Response(await listed(memories, **request.query))


async def echo_route(_, request):
    echoed = json.dumps([request.path, request.query, request.body, request.headers["x-note"]])
    return Response(echoed.encode(), 201, {"Content-Type": "application/x-ndjson", "X-Next": "more"})


async def broken(*_):
    raise KeyError("Ana has asthma")


ROUTES = Routes(
    "toy",
    [
        Route("GET", "/memorywire/list", "list", list_route),
        Route("PUT", "/memorywire/{id}/echo", "echo", echo_route),
        Route("GET", "/memorywire/broken", "broken", broken),
    ],
    lambda error: Response({"why": error.details["reason"]}, error.status),
)


@pytest.fixture(autouse=True)
def _toy_routes(monkeypatch):
    monkeypatch.setitem(dialect_route.DIALECTS, "/memorywire/", f"{__name__}:ROUTES")


@pytest.fixture
def stocked(gateway, tenant):
    for name in ("ana", "bo"):
        gateway.agent(name, tenant=tenant, name="helper").write(f"of {name}")
    helper = gateway.agent(tenant=tenant, name="helper")
    assert helper.write("of helper", subject={"kind": "agent", "id": "helper"}, scope="agent").status == 200


def denials(gateway, tenant):
    events = gateway.admin(tenant=tenant).events()
    return [event["decision"]["reason_code"] for event in events if event["decision"]["decision"] == "deny"]


def get(gateway, headers, **query):
    reply = gateway.http.get("/memorywire/list", params=query, headers=headers)
    return reply.json() if reply.status_code == 200 else (reply.status_code, reply.json()["why"])


@pytest.mark.usefixtures("stocked")
@pytest.mark.parametrize("by", ["headers", "key"])
def test_arguments_choose_only_within_a_bound(gateway, tenant, by):
    def bound(**to):
        if by == "key":
            return {"X-MGP-API-Key": gateway.key("agent", tenant, **to)}
        return naming(**{"subject": None, **to}, tenant=tenant)

    everything = ["of ana", "of bo", "of helper"]
    assert (get(gateway, bound(), agent="helper"), get(gateway, bound())) == (everything, [])
    assert get(gateway, bound(agent="helper")) == everything
    assert get(gateway, bound(subject="ana"), agent="helper") == ["of ana"]
    assert get(gateway, bound(subject="ana"), subject="bo") == (403, "subject_mismatch")
    assert get(gateway, bound(agent="other"), agent="helper") == (403, "agent_mismatch")
    assert denials(gateway, tenant) == ["subject_mismatch", "agent_mismatch"]


@pytest.mark.usefixtures("stocked")
def test_a_header_narrows_a_key_and_never_widens_it(gateway, tenant):
    anas = naming(None, None, gateway.key("agent", tenant, subject="ana"))
    assert get(gateway, anas | {"MGP-Agent-Id": "helper"}) == ["of ana"]
    assert get(gateway, anas | {"MGP-Agent-Id": "helper"}, agent="other") == (403, "agent_mismatch")
    assert get(gateway, anas | {"MGP-Subject-Id": "bo"}) == (403, "subject_mismatch")
    assert get(gateway, anas | {"MGP-Subject-Id": "bo"}, subject="ana") == (403, "subject_mismatch")
    assert denials(gateway, tenant) == ["agent_mismatch", "subject_mismatch", "subject_mismatch"]
    assert get(gateway, anas | {"MGP-Tenant-Id": "globex"}) == (403, "tenant_mismatch")
    assert get(gateway, naming(None, tenant, gateway.admin_key), subject="ana") == ["of ana"]


@pytest.mark.usefixtures("stocked")
@pytest.mark.parametrize(("as_agent", "recorded"), [("user=ana", ["subject_mismatch"]), ("true", [])])
async def test_a_bound_holds_over_a_url_even_if_the_gateway_is_not_told(gateway, tenant, as_agent, recorded):
    async with AsyncMGPClient(gateway.url, headers={"MGP-As-Agent": as_agent}) as client:
        memories = Named(user("ana"), None, tenant).memories(over_http(client), "agent")
        assert await listed(memories, "helper") == ["of ana", *([] if recorded else ["of helper"])]
        with pytest.raises(PolicyDeniedError, match="another subject"):
            candidate = gateway.agent("bo").candidate("planted")
            await memories.acting_as(subject=user("bo")).call(endpoints.WRITE, candidate=candidate)
    assert (denials(gateway, tenant), gateway.agent("bo", tenant=tenant).found("planted")) == (recorded, [])


def test_a_route_gets_its_parts_and_chooses_its_reply(gateway):
    reply = gateway.http.put("/memorywire/a%2Fb%C3%B8/echo?q=%C3%A5&e=", json=[1], headers={"X-Note": "hi"})
    assert reply.json() == [{"id": "a/bø"}, {"q": "å", "e": ""}, [1], "hi"]
    assert (reply.status_code, reply.headers["content-type"]) == (201, "application/x-ndjson")
    assert reply.headers["x-next"] == "more"
    assert 'operation="toy/echo",status="201"' in gateway.http.get("/metrics").text


def test_every_failure_takes_the_dialects_shape(gateway):
    for method, path, body, expected in [
        ("GET", "none", None, (404, "no_such_route")),
        ("PUT", "a/echo", "{", (400, "invalid_field")),
        ("PUT", "%FF/echo", None, (400, "invalid_field")),
        ("GET", "list?agent=a&agent=b", None, (400, "invalid_field")),
        ("GET", "broken", None, (502, "internal_error")),
        ("POST", "list", None, (405, "no_such_route")),
    ]:
        reply = gateway.http.request(method, f"/memorywire/{path}", content=body)
        assert (reply.status_code, reply.json()["why"]) == expected
    assert reply.headers["allow"] == "GET"
    assert gateway.http.get("/memorywire/list", headers={"Origin": "http://site.example"}).status_code == 403


def test_the_credentials_and_limits_apply(start_gateway):
    gateway = start_gateway(auth_mode="api_key", max_body_bytes=1000)
    keyed = naming(None, None, gateway.key("agent", requests_per_minute=1))
    for path in ("list", "none", "broken"):
        reply = gateway.http.get(f"/memorywire/{path}", headers=naming(None))
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert denials(gateway, "acme") == ["unauthenticated"]
    assert gateway.http.put("/memorywire/a/echo", json="x" * 1000, headers=keyed).status_code == 413
    assert (get(gateway, keyed), get(gateway, keyed)) == ([], (429, "rate_limited"))


async def test_a_tool_set_has_its_own_names_answers_and_errors(tools):
    async def echo(memories, arguments):
        return {"sent": arguments, "by": memories.client_name}

    schema = {"type": "object", "required": ["a"]}
    chosen = ToolSet(
        "Toys.",
        [
            Tool("toy.echo", "Echo", "Echoes.", schema, None, echo, aliases=["toy_echo"], is_open_world=True),
            Tool("toy.broken", "Broken", "Fails.", schema, None, broken),
        ],
        whose="agent",
        as_frame=lambda error: Frame(-32002, error.message, {"why": error.details["reason"]}),
    )
    async with tools(chosen, client_info=types.Implementation(name="editor", version="1")) as client:
        listing, _ = (await client.list_tools()).tools
        assert (listing.input_schema, listing.output_schema) == (schema, None) and listing.annotations.open_world_hint
        answer = await client.call_tool("toy_echo", {"b": None})
        assert json.loads(answer.content[0].text) == {"sent": {"b": None}, "by": "editor"}
        for name, why in (("toy.none", "unknown_tool"), ("toy.broken", "internal_error")):
            with pytest.raises(MCPError) as raised:
                await client.call_tool(name, {})
            assert (raised.value.code, raised.value.data) == (-32002, {"why": why})
            assert "asthma" not in raised.value.message


def test_piped_requests_are_all_answered_in_order_before_the_exit(gateway, tenant, tmp_path):
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    calls = [("add_memory", {"content": "tea"}), ("consolidate_memories", {}), ("search_memory", {"query": "tea"})]
    sent = [message("initialize", 0, **hello), {"jsonrpc": "2.0", "method": "notifications/initialized"}]
    sent += [message("tools/call", n, name=name, arguments=given) for n, (name, given) in enumerate(calls, 1)]
    done = subprocess.run(
        [*COMMAND, "--tools", "amp-memory", "--url", gateway.url, "--tenant", tenant, "--subject", "Åse & co"],
        input="\n".join(map(json.dumps, sent)),
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=clean_environment(),
        timeout=120,
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr, [reply["id"] for reply in replies]) == (0, "", [0, 1, 2, 3])
    assert replies[3]["result"]["content"][0]["text"].startswith("[episodic] tea")
    assert gateway.agent("Åse & co", tenant=tenant).found("tea") == ["tea"]
