"""Every failure is an MGP error that names its cause and changes nothing."""

import json

import pytest

from ..support.adapters import any_adapter, each_ledger

pytestmark = any_adapter


def nested(levels):
    return {"a": nested(levels - 1)} if levels > 1 else {}


@each_ledger
def test_a_bad_field_is_named(gateway, ana):
    cases = [
        ({"content": {"x": float("nan")}}, "payload.memory.content.x"),
        ({"content": {"x": [1, float("-inf")]}}, "payload.memory.content.x[1]"),
        ({"content": {"x": -(10**400)}}, "payload.memory.content.x"),
        ({"content": {"x": [0] * 2**19}}, "payload.memory.content.x"),
        ({"derived_from": [str(n) for n in range(1001)]}, "payload.memory.derived_from"),
        ({"content": {"x": "a\0b"}}, "payload.memory.content.x"),
        ({"content": {"x": "\ud800"}}, "payload.memory.content.x"),
        ({"content": {"\udfff": 1}}, "payload.memory.content"),
        ({"content": {"keywords": ["a", "a"]}}, "payload.memory.content.keywords"),
        ({"created_at": "2030-01-01T00:00:00"}, "payload.memory.created_at"),
        ({"created_at": "2030-02-30T00:00:00Z"}, "payload.memory.created_at"),
        ({"created_at": "0000-01-01T00:00:00Z"}, "payload.memory.created_at"),
        ({"valid_to": "soon"}, "payload.memory.valid_to"),
        ({"valid_from": "2031-01-01T00:00:00Z", "valid_to": "2030-01-01T00:00:00Z"}, "valid_to"),
        ({"confidence": 1.5}, "payload.memory.confidence"),
        ({"confidence": 10**400}, "payload.memory.confidence"),
        ({"ttl_seconds": "60"}, "payload.memory.ttl_seconds"),
        ({"created_at": "2030-01-01T12:59:60Z"}, "payload.memory.created_at"),
        ({"sensitivity": None}, "payload.memory.sensitivity"),
        ({"scope": "galaxy"}, "payload.memory.scope"),
        ({"colour": "red"}, "payload.memory.colour"),
        ({"source": {"kind": "chat"}}, "payload.memory.source.ref"),
        ({"extensions": {"memwarden:superseded_by": "x"}}, "extensions.memwarden:superseded_by"),
    ]
    for fields, field in cases:
        reply = ana.write(**fields)
        assert (reply.status, reply.error["code"], reply.error["details"]["field"]) == (
            400,
            "MGP_INVALID_OBJECT",
            field,
        )
        assert reply.error["message"].startswith(field)
    assert ana.propose(content={"keywords": "tea"}).error["details"]["field"] == "candidate.content.keywords"
    assert "exactly one" in ana.call("write", memory=ana.memory(), candidate=ana.candidate()).error["message"]
    assert ana.call("search").error["message"] == "payload: needs query or intent"
    mislabelled = ana.send("purge", json.dumps(ana.envelope("get", {"memory_id": "m1"})))
    assert mislabelled.error["details"]["field"] == "policy_context.requested_action"
    assert gateway.sql("SELECT * FROM catalog") == []


def test_a_malformed_body(ana):
    for body in (b"", b"{", b"[]", b"null", b'"text"', b"\xff\xfe\xfa", b'{"a": "\xe9"}', b"[" * 10**5, b"9" * 5000):
        for operation in ("write", "initialize"):
            reply = ana.send(operation, body)
            assert (reply.status, reply.error["details"]["field"]) == (400, "body"), body[:20]


@each_ledger
def test_each_limit_admits_its_value_and_refuses_one_more(gateway, ana):
    attempts = {
        "max_id_chars": lambda over: ana.write(memory_id="x" * (512 + over)),
        "max_nesting": lambda over: ana.write(content=nested(64 + over)),
        "max_query_chars": lambda over: ana.call("search", query="a " * 16_000 + "a" * over),
        "max_batch_items": lambda over: ana.call("write/batch", items=[{"candidate": ana.candidate()}] * (1000 + over)),
        "max_memory_bytes": lambda over: ana.write("é" * (2**19 - 200 + 200 * over)),
    }
    for setting, attempt in attempts.items():
        assert attempt(0).status == 200, setting
        stored = gateway.sql("SELECT count(*) FROM catalog")
        refused = attempt(1)
        assert (refused.status, refused.error["details"]["setting"]) == (400, setting)
        assert gateway.sql("SELECT count(*) FROM catalog") == stored


def test_patches_cannot_grow_a_memory_past_its_limit(start_gateway, adapter):
    ana = start_gateway(adapter=adapter, max_memory_bytes=1000).agent()
    memory_id = ana.write("x" * 500).id
    assert ana.patch(memory_id, content={"more": "y" * 500}).error["details"]["setting"] == "max_memory_bytes"


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body(start_gateway, chunked):
    ana = start_gateway(adapter="memory", max_body_bytes=1000).agent()
    reply = ana.send("write", iter([b" " * 600] * 2) if chunked else b" " * 1001)
    assert (reply.status, reply.error["details"]["setting"]) == (413, "max_body_bytes")


def test_an_unknown_route_or_method_is_an_mgp_error(gateway):
    replies = [gateway.http.post("/mgp/nothing"), gateway.http.get("/mgp/write")]
    assert [(reply.status_code, reply.json()["error"]["code"]) for reply in replies] == [
        (404, "MGP_INVALID_OBJECT"),
        (405, "MGP_INVALID_OBJECT"),
    ]


@pytest.mark.parametrize(("request_id", "header"), [("r-1", "r-1"), ("a\r\nX-Evil: é", "a%0D%0AX-Evil:%20%C3%A9")])
@pytest.mark.parametrize("payload", [{"query": "tea"}, {}])
def test_the_request_id_is_echoed_as_text(gateway, ana, request_id, header, payload):
    response = gateway.http.post("/mgp/search", json=ana.envelope("search", payload, request_id))
    assert response.json()["request_id"] == request_id
    assert (response.headers["MGP-Request-Id"], response.headers["MGP-Version"]) == (header, "0.1.1")
