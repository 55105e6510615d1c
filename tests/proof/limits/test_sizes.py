"""Too much of anything is refused by name, and the process lives on under its caps."""

import gzip
import json

import pytest

from memwarden.protocol._endpoints import ENDPOINTS
from memwarden_gateway.contract.density import check_density
from memwarden_gateway.settings import Settings

from ...mcp_server.clients import message, naming, post
from ...support.routes import ROUTES
from .doors import CHUNKED, Door, Wire, all_doors, ask, chunk, console_forms, dialect_doors
from .processes import BODY_BYTES, MIB

WRITE = Door("POST", "/mgp/write")
TOO_DEEP = json.loads("[" * 65 + "]" * 65)


def test_every_door_refuses_a_body_over_the_limit_without_waiting_for_its_end(narrow, cookie):
    doors, packed = all_doors(), gzip.compress(b" " * 10 * MIB)
    assert len(doors) > len(ROUTES) + len(dialect_doors()) + len(console_forms()) > 70
    for door in doors:
        limit = 65536 if door.path == "/console/sign-in" else BODY_BYTES
        for headers, start in (({"Content-Length": 2**40}, b""), (CHUNKED, chunk(b" " * (limit + 1)))):
            answer = ask(narrow.url, door, cookie | headers, start)
            assert answer.status == 413 and f"limit of {limit} bytes" in answer.text, (door, answer)
        answer = ask(narrow.url, door, cookie | {"Content-Encoding": "gzip", "Content-Length": len(packed)}, packed)
        assert answer.status == 400 and "compressed" in answer.text, (door, answer)


def test_the_default_body_limit_is_exact_and_an_endless_body_is_cut_off(usual):
    request = json.dumps(usual.agent().envelope("search", {"query": "tea"})).encode()
    assert usual.http.post("/mgp/search", content=request.ljust(32 * MIB)).status_code == 200
    assert usual.http.post("/mgp/search", content=request.ljust(32 * MIB + 1)).status_code == 413
    for door, status in ((WRITE, 413), (Door("GET", "/healthz"), 200)):
        with Wire(usual.url) as wire:
            assert wire.start(door, CHUNKED).pour(chunk(b" " * MIB)).answer().status == status


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        (b"GET /", b"a"),
        (b"GET /healthz HTTP/1.1\r\nCookie: ", b"a"),
        (b"GET /healthz HTTP/1.1\r\n", b"a: b\r\n"),
        (b"POST /mgp/write HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n", b"a: b\r\n"),
        (b"POST /mgp/write HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;", b"a"),
    ],
    ids=["path", "header", "headers", "trailers", "chunk extension"],
)
def test_an_endless_head_is_refused(usual, start, piece):
    with Wire(usual.url) as wire:
        wire.send(start)
        answer = wire.pour(piece * 50_000).answer()
    assert (answer.status, answer.details["limit"]) == (431, 65536)


def test_the_head_limit_is_exact(usual):
    for size, status in ((65536, 200), (65537, 431)):
        with Wire(usual.url) as wire:
            room = size - len(wire.head(door := Door("GET", "/healthz"), {"Padding": ""}))
            assert wire.start(door, {"Padding": "a" * room}).answer().status == status


def test_a_body_of_brackets_is_refused_before_it_fills_the_memory(usual):
    body = b'{"items":[%b{}]}' % (b"{}," * (10 * MIB))
    for path in ("/mgp/write/batch", "/v1/memories/batch_encode", "/mcp"):
        response = usual.http.post(path, content=body)
        assert response.status_code == 413 and "limit of 2097152 objects and arrays" in response.text


def test_refused_bodies_do_not_pile_up(usual):
    """An error holds its frames, and they hold the body, until a collection of garbage."""
    body = json.dumps(usual.agent().envelope("search", {"query": "q" * 16 * MIB})).encode()
    for _ in range(16):
        assert (
            "max_query_chars" in ask(usual.url, Door("POST", "/mgp/search"), {"Content-Length": len(body)}, body).text
        )


def test_brackets_in_text_do_not_count():
    settings = Settings(max_body_bytes=1600, max_memory_bytes=1)
    texts = ['\\"[{' * 100_000, "\\", '"', "[" * 300_000]
    check_density(json.dumps([*texts, *[[]] * 99]).encode(), settings)
    with pytest.raises(Exception, match="limit of 100 objects and arrays"):
        check_density(json.dumps([*texts, *[[]] * 100]).encode(), settings)


def test_every_operation_holds_to_the_limits_on_ids_nesting_and_counts(usual):
    admin = usual.admin()
    for endpoint in ENDPOINTS:
        for setting, limit, payload in (
            ("max_id_chars", 512, {"memory_id": "m" * 513}),
            ("max_nesting", 64, {"content": TOO_DEEP}),
            ("max_query_chars", 32_000, {"reason": "r" * 32_001}),
            ("max_batch_items", 1000, {"items": [0] * 1001}),
        ):
            details = admin.call(endpoint.name, **payload).error["details"]
            assert (details.get("setting"), details.get("limit")) == (setting, limit), endpoint.name


def test_every_route_that_reads_json_refuses_nesting_without_end(narrow):
    for door in set(all_doors()) - set(console_forms()):
        headers = {"Content-Length": 100_000, "Content-Type": "application/json", "Accept": "application/json"}
        answer = ask(narrow.url, door, headers, b"[" * 100_000)
        assert answer.status == 400 and ("Parse error" if door.path == "/mcp" else "max_nesting") in answer.text, door


def test_the_limits_of_single_operations(usual):
    admin = usual.admin("ana")
    large, small = admin.memory("a" * MIB), admin.memory()
    kept, test = admin.call("write", memory=small).id, {"path": ["type"], "operator": "absent"}
    machine = {"name": "m", "initial": "a", "states": ["a"], "transitions": []}

    def procedure(**fields):
        return {"memory": admin.memory(type="procedural_rule", content={"fsm": machine | fields})}

    for operation, payload, named in (
        ("write", {"memory": large}, "max_memory_bytes"),
        ("import", {"memories": [large]}, "max_memory_bytes"),
        ("update", {"memory_id": kept, "patch": {"content": large["content"]}}, "max_memory_bytes"),
        ("ext/review/submit", {"operation": "write", "payload": {"memory": large}}, "max_memory_bytes"),
        ("import", {"memories": [small] * 10_001}, "max_import_items"),
        ("search", {"query": "q" * 32_001}, "max_query_chars"),
        ("ext/find", {"where": [test] * 101}, "100"),
        ("ext/find", {"where_any": [[test]] * 11}, "10"),
        ("ext/merge", {"canonical_id": kept, "duplicate_ids": ["m"] * 1001}, "1000"),
        ("ext/procedure/replay", {"memory_id": kept, "triggers": ["t"] * 10_001}, "10000"),
        ("ext/audit/tail", {"after": 0, "wait_seconds": 61}, "60"),
        ("write", procedure(states=["a", *map(str, range(1000))]), "1000"),
        ("write", procedure(transitions=[{"trigger": "t", "source": "a", "dest": "a"}] * 5001), "5000"),
    ):
        reply = admin.call(operation, **payload)
        assert reply.status == 400 and named in reply.error["message"], (operation, reply.text[:300])
    (item,) = admin.call("write/batch", items=[{"memory": large}]).data["results"]
    assert item["error"]["details"]["setting"] == "max_memory_bytes"


def test_the_limits_of_the_dialects_and_the_tools(usual):
    predicate = {"key": "k", "operator": "eq", "value": 1}
    for path, fields, named in (
        ("/v1/memories", {"content": "a" * MIB}, "max_memory_bytes"),
        ("/v1/memories", {"content": "a", "metadata": {"k": "a" * 65536}}, "65536"),
        ("/v1/memories", {"content": "a", "metadata": {"k": TOO_DEEP}}, "nesting"),
        ("/v1/memories", {"content": "a", "agent_id": "a" * 513}, "512"),
        ("/v1/memories/batch_encode", {"entries": [{}] * 1001}, "1000"),
        ("/v1/memories/recall", {"query": "q" * 32_001}, "max_query_chars"),
        ("/v1/memories/recall", {"query": "q", "filters": {"metadata_filters": [predicate] * 33}}, "32"),
        ("/v1/memories/import", {"ndjson": "{}\n" * 10_001}, "10000"),
        ("/memorywire/remember", {"type": "semantic", "content": "a" * MIB}, "max_memory_bytes"),
        ("/memorywire/remember", {"type": "semantic", "content": "a", "metadata": {"k": TOO_DEEP}}, "max_nesting"),
        ("/memorywire/recall", {"query": "q" * 32_001}, "max_query_chars"),
        ("/memorywire/recall", {"query": "q", "filter": dict.fromkeys(map(str, range(51)), 1)}, "50"),
        ("/memorywire/forget", {"ids": ["m"] * 1001}, "1000"),
    ):
        response = usual.http.post(path, json={"agent_id": "bot", **fields})
        assert response.status_code == 400 and named in response.text.replace(",", ""), (path, response.text[:300])
    for tool, arguments, named in (
        ("remember", {"statement": "a" * MIB}, "max_memory_bytes"),
        ("recall", {"query": "q" * 32_001}, "max_query_chars"),
        ("recall", {"query": "q", "limit": 101}, "100"),
        ("get_memory", {"memory_id": "m" * 513}, "max_id_chars"),
    ):
        result = post(usual, message("tools/call", name=tool, arguments=arguments), **naming()).json()["result"]
        assert result["isError"] and named in result["content"][0]["text"], result


def test_a_form_has_at_most_a_thousand_fields(narrow, cookie):
    for door in console_forms():
        answer = ask(narrow.url, door, cookie | {"Content-Length": 4004}, b"a=b&" * 1001)
        assert answer.status == 400 and "1000 fields" in answer.text, door


@pytest.mark.parametrize("header", ["MGP-Tenant-Id", "MGP-Subject-Id", "MGP-Agent-Id"])
def test_an_overlong_header_does_not_keep_a_revoked_key_out_of_the_audit_log(usual, header):
    admin = usual.admin(tenant=header)
    made = admin.call("ext/keys/create", role="agent").data
    admin.call("ext/keys/revoke", key_id=made["key"]["key_id"])
    headers = {"X-MGP-API-Key": made["secret"], header: "x" * 513}
    responses = [
        usual.http.post("/mgp/search", json=admin.envelope("search", {"query": "tea"}), headers=headers),
        usual.http.post("/v1/memories/recall", json={"agent_id": "bot", "query": "tea"}, headers=headers),
        usual.http.post("/memorywire/recall", json={"agent_id": "bot", "query": "tea"}, headers=headers),
        post(usual, message("tools/call", name="recall", arguments={"query": "tea"}), **headers),
    ]
    assert [response.status_code for response in responses] == [401] * 4
    assert [entry["credential"] for entry in admin.entries() if entry["role"] == "none"] == [made["key"]["key_id"]] * 4
    refused = post(usual, message("tools/list"), **{header: "x" * 513})
    assert refused.status_code == 400 and "max_id_chars" in refused.text
