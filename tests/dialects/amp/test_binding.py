import json

import jsonschema
import pytest

from ...support.agents import in_parallel
from .clients import ROUTES, InScope, Stdio

HINTS = {"readOnlyHint": "R", "destructiveHint": "D", "idempotentHint": "I", "openWorldHint": "O"}
VERBS = {
    "encode": ("", {"content": "x"}),
    "recall": ("RI", {"query": "x"}),
    "forget": ("DI", {"id": "x"}),
    "stats": ("RI", {}),
    "pin": ("I", {"id": "x"}),
    "consolidate": ("O", {}),
    "export": ("RI", {}),
    "import": ("", {"ndjson": ""}),
    "update": ("I", {"id": "x"}),
    "batch_encode": ("", {"entries": []}),
}


def test_the_manifest_is_in_server_info(server):
    result = server.greeting["result"]
    info = result["serverInfo"]
    assert result["protocolVersion"] == "2024-11-05" and info["name"] and info["version"]
    assert (info["amp_conformance"], info["amp_version"], info["amp.legacy_private_strategy"]) == (
        "full",
        "1.2-draft",
        "A",
    )


def test_the_ten_tools_are_listed_with_their_hints_and_required_fields(server):
    tools = {tool["name"]: tool for tool in server.ask("tools/list")["result"]["tools"]}
    assert set(tools) == {f"amp.{verb}" for verb in VERBS}
    for verb, (hints, required) in VERBS.items():
        tool = tools[f"amp.{verb}"]
        schema = tool["inputSchema"]
        assert {name: tool["annotations"][name] for name in HINTS} == {name: at in hints for name, at in HINTS.items()}
        assert tool["description"] and {"agent_id", "scope"} <= set(schema["properties"])
        assert schema.get("required", []) == list(required) and "$ref" not in json.dumps(schema)
        jsonschema.validate({"scope": {"user_id": "ana"}, **required}, schema)


@pytest.mark.parametrize("verb", VERBS)
def test_identity_and_required_fields_are_needed(server, name, verb):
    required = VERBS[verb][1]
    assert "scope" in server.refusal(verb, **required)["message"]
    for field in required:
        for given in ({}, {field: None}, {field: 7}):
            error = server.refusal(verb, agent_id=name, **given)
            assert error["amp_error_code"] == "invalid_request" and error["message"].startswith(field)
    assert "colour" in server.refusal(verb, agent_id=name, colour="red", **required)["message"]


def test_an_unknown_tool_is_an_error(server):
    assert server.refusal("dream", agent_id="a")["amp_error_code"] == "invalid_request"


@pytest.mark.parametrize(
    ("line", "number"),
    [("{", None), ("[]", None), ('{"jsonrpc": "2.0", "id": 5}', 5), ('{"id": "a", "method": "tools/list"}', "a")],
)
def test_a_broken_frame_is_answered(server, amp, line, number):
    server.send(line)
    reply = server.receive()
    assert (reply["id"], reply["error"]["code"]) == (number, -32600)
    assert reply["error"]["data"]["amp_error_code"] == "invalid_request"
    assert amp.count() == 0


@pytest.mark.parametrize("params", [{}, {"name": "amp.stats", "arguments": []}])
def test_a_malformed_call_is_an_invalid_request(server, params):
    error = server.ask("tools/call", **params)["error"]
    assert (error["code"], error["data"]["amp_error_code"]) == (-32602, "invalid_request")


def test_five_processes_write_to_one_new_folder_and_take_either_spelling(tmp_path):
    servers = [Stdio(tmp_path / "new", tools="amp" if number else "amp-underscore") for number in range(5)]

    def work(server):
        amp = InScope(server.greet(), agent_id="shared")
        return [amp.store(f"tea {number}") for number in range(5)], amp("encode", content="Said by all")

    try:
        stored, repeated = zip(*in_parallel(work, servers), strict=True)
        assert len({each for ids in stored for each in ids}) == 25
        assert sorted(each["status"] for each in repeated) == ["duplicate"] * 4 + ["stored"]
        assert {InScope(server, agent_id="shared").count() for server in servers} == {26}

        amp = InScope(servers[0], agent_id="shared")
        changes = [(InScope(server, **amp.scope), f"key{number}") for number, server in enumerate(servers)]
        in_parallel(lambda each: each[0]("update", id=repeated[0]["id"], metadata={each[1]: 1}), changes)
        assert len(amp("recall", query="said")["results"][0]["metadata"]) == 5

        listed = {tool["name"] for tool in servers[0].ask("tools/list")["result"]["tools"]}
        assert listed == {f"amp_{verb}" for verb in ROUTES}
        for server in servers[:2]:
            assert "result" in server.ask("tools/call", name="amp_stats", arguments={"agent_id": "shared"})
    finally:
        in_parallel(Stdio.close, servers)
