"""Capabilities, the handshake, the probes and the API docs."""

import json
import re

import pytest

from ..support.published import ROOT, check_reply


@pytest.fixture
def initialize(start_gateway):
    agent = start_gateway(adapter="memory").agent()
    hello = {"request_id": "r1", "client": {"name": "test", "version": "1"}}
    return lambda **fields: agent.send("initialize", json.dumps({**hello, **fields}))


def test_the_manifest_agrees_with_search_results(gateway, ana, adapter):
    capabilities = gateway.http.get("/mgp/capabilities").json()
    check_reply("capabilities", 200, capabilities)
    ana.write()
    (result,), manifest = ana.results("tea"), capabilities["manifest"]
    assert (manifest["adapter_name"], manifest["capabilities"]["score_kind"]) == (adapter, result["score_kind"])
    assert result["retrieval_mode"] in manifest["capabilities"]["search_modes"]


def test_choosing_a_version(initialize):
    assert initialize(protocol_version="v0.1.1").data["chosen_version"] == "0.1.1"
    offered = ["0.9", "0.1.0", "0.1.1"]
    assert initialize(supported_versions=offered, preferred_version="0.1.1").data["chosen_version"] == "0.1.1"
    assert initialize(supported_versions=offered, preferred_version="0.9").data["chosen_version"] == "0.1.0"
    assert initialize(protocol_version="2.0").error["code"] == "MGP_UNSUPPORTED_VERSION"
    assert initialize(supported_versions=["0.1.1"], preferred_version="0.1.0").error["code"] == "MGP_INVALID_OBJECT"


def test_negotiation(initialize):
    runtime = {
        "supports_prompt_view": False,
        "supports_subscriptions": True,
        "preferred_return_modes": ["masked", "raw"],
    }
    data = initialize(protocol_version="0.1.1", runtime_capabilities=runtime, requested_profiles=["lifecycle"]).data
    agreed = data["negotiated_capabilities"]
    assert [agreed[f"supports_{name}"] for name in ("prompt_view", "subscriptions", "redaction_info")] == [
        False,
        False,
        True,
    ]
    assert (agreed["effective_return_modes"], data["negotiated_profiles"]) == (["raw", "masked"], ["lifecycle"])
    assert initialize(protocol_version="0.1.1", requested_capabilities=data["protocol_capabilities"]).status == 200
    for unserved in (
        {"transport_profile": "streamable_http"},
        {"runtime_capabilities": {"accepted_transport_profiles": ["streamable_http"]}},
        {"requested_capabilities": {**data["protocol_capabilities"], "supports_sessions": True}},
    ):
        assert initialize(protocol_version="0.1.1", **unserved).status == 501


def test_the_probes(gateway):
    assert [gateway.http.get(path).json()["status"] for path in ("/healthz", "/readyz")] == ["ok", "ready"]
    assert gateway.http.get("/version").json()["protocol_version"] == "0.1.1"


def test_the_docs_are_served_without_a_cdn(start_gateway):
    gateway = start_gateway(adapter="graph")
    assets = re.findall(r'(?:src|href)="([^"]+)"', gateway.http.get("/", follow_redirects=True).text)
    assert len(assets) >= 2
    assert all(asset.startswith("/") and gateway.http.get(asset).status_code == 200 for asset in assets)
    document = gateway.http.get("/openapi.json").json()
    assert document == json.loads((ROOT / "openapi" / "memwarden.openapi.json").read_text())


def names_an_id(payload):
    """Whether it, or a payload within it, refers to something that must already exist."""
    return any(name.endswith("_id") and name != "request_id" for name in {**payload, **payload.get("payload", {})})


def test_the_examples_in_the_docs_are_valid(start_gateway):
    gateway = start_gateway(adapter="graph")
    for path, methods in gateway.http.get("/openapi.json").json()["paths"].items():
        if "post" in methods:
            example = methods["post"]["requestBody"]["content"]["application/json"]["example"]
            names_something_absent = names_an_id(example.get("payload", example))
            # Each has a tenant of its own, so that none finds what another stored.
            headers = {"X-MGP-API-Key": gateway.admin_key}
            if "policy_context" in example:
                example["policy_context"]["tenant_id"] = path
            reply = gateway.http.post(path, json=example, headers=headers)
            # The graph adapter has no account to adopt from.
            expected = 501 if path == "/mgp/ext/adopt" else 404 if names_something_absent else 200
            assert reply.status_code == expected, path
