"""Good requests with a value or two at an extreme. What is stored must still be readable afterwards."""

import json

from memwarden.protocol._endpoints import ENDPOINTS

from ...support.agents import ACTIONS
from .damage import garbled
from .world import ANA, LATER, MACHINE, REAL, THEN, World

SOURCE = {"kind": "chat", "ref": "chat-1"}
MEMORY = {
    **{"memory_id": "new", "subject": ANA, "scope": "user", "type": "episodic_event", "source": SOURCE},
    "content": {"statement": "Ana drank tea on 8 May 2024", "keywords": ["tea"]},
    **{"created_at": THEN, "updated_at": THEN, "valid_from": THEN, "valid_to": LATER, "ttl_seconds": 10**8},
    **{"confidence": 0.5, "derived_from": ["tea-1"], "extensions": {"memwarden:tier": "short_term"}},
}
PROCEDURE = {**MEMORY, "type": "procedural_rule", "content": {"statement": "door", "fsm": MACHINE}}
ONE, PAGE, SPAN = {"memory_id": "tea-0"}, {"limit": 2}, {"since": THEN, "until": LATER}
WHERE = [{"path": ["memory", "confidence"], "operator": "lt", "value": 0.9}]
SELECTION = {"subject": ANA, "confidence_below": 0.9, "not_recalled_after": LATER, "where": WHERE, **SPAN}
INTENT = {"query_text": "tea in May", "keywords": ["tea"], "top_k": 2, "time_scope": {"since": THEN, "until": LATER}}
PATCH = {"content": {"statement": "Ana likes tea"}, "ttl_seconds": 60, "valid_to": LATER, "extensions": {"a:b": 1}}
PAYLOADS = {
    "write": {"memory": MEMORY, "merge_hint": {"strategy": "upsert", "dedupe_key": "drink"}},
    "write/batch": {"items": [{"memory": {"content": PROCEDURE["content"]}}]},
    "import": {"memories": [{**MEMORY, "backend_ref": {"mgp_state": "expired", "mgp_expired_at": THEN}}]},
    "search": {"intent": INTENT, **PAGE},
    "update": {**ONE, "patch": PATCH, "updated_at": LATER},
    **{verb: {**ONE, "reason": "asked", f"{verb}d_at": THEN} for verb in ("expire", "revoke", "delete", "purge")},
    "audit/query": {"actor_id": "assistant", "target_memory_id": "tea-0", **PAGE},
    **dict.fromkeys(("export", "sync", "ext/tenants", "ext/audit/export", "ext/retention/due", "ext/keys/list"), PAGE),
    "ext/audit/tail": {"subject": ANA, "after": 1, "before": 9, **SPAN, **PAGE},
    "ext/search": {"query": "tea", "turns_before": 1, **PAGE},
    "ext/find": {**SELECTION, **PAGE},
    "ext/keys/create": {"role": "agent", "name": "bot", "expires_at": LATER, "requests_per_minute": 60},
    "ext/review/approve": {"review_id": REAL, "patch": {"ttl_seconds": 60}},
    "ext/history": {**ONE, **PAGE},
    "ext/lineage": {**ONE, "depth": 2, **PAGE},
    "ext/rollback": {**ONE, "version": 1, "expected_version": 2},
    "ext/edit": {**ONE, "expected_version": 2, "content": {"statement": "Ana likes tea"}},
    "ext/recover": {"selector": {"run": "run", **SPAN}, **PAGE},
    "ext/subject/export": {"subject": ANA, **PAGE},
    "ext/consolidate": {"selection": {"since": THEN}, **PAGE},
    "ext/merge": {"canonical_id": "tea-0", "duplicate_ids": ["tea-1"]},
    "ext/expire/matching": {"selection": {"until": LATER, "confidence_below": 0.9}, "dry_run": True, **PAGE},
    "ext/procedure/step": {"memory_id": "door", "trigger": "push", "if_state": "shut"},
    "ext/procedure/replay": {"memory_id": "door", "triggers": ["push", "pull"]},
}
READINGS = {"search": {"query": "tea in May"}, "export": {"include_inactive": True}, "ext/find": {}, "ext/upkeep": {}}


def completed(name, payload):
    """The batch's sample is only a machine, so that the damage falls there."""
    match name, payload:
        case "write/batch", {"items": [{"memory": dict(memory)}]}:
            return {"items": [{"memory": PROCEDURE | memory}]}
    return payload


def test_every_sample_is_good(gateway):
    for name, payload in PAYLOADS.items():
        world = World(gateway)
        assert world.admin.call(name, **world.filled(completed(name, payload))).data is not None


def test_a_damaged_request_is_done_or_refused(fuzz, gateway):
    worlds = [World(gateway)]

    @fuzz.documents(PAYLOADS, examples=60)
    def _(name, payload):
        admin = worlds[-1].admin
        reply = admin.call(name, **worlds[-1].filled(completed(name, payload)))
        fuzz.tally[f"status {reply.status}"] += 1
        assert reply.status < 500, (name, payload, reply.body)
        if reply.status == 200 and ACTIONS[name] not in ("read", "search"):
            for reading, asked in READINGS.items():
                assert admin.call(reading, **asked).status == 200, (reading, name, payload)
            worlds[-1] = World(gateway)


def test_a_page_token_works_only_as_it_was_given(fuzz, gateway):
    world = World(gateway)
    for field in ("key_id", "hold_id", "review_id", "recovery_id") * 2:
        world.real(field)
    World(gateway)
    paged = [
        endpoint.name for endpoint in ENDPOINTS if {"limit", "pagination_token"} <= {*endpoint.payload.model_fields}
    ]
    asked = {name: {**PAYLOADS.get(name, {}), "limit": 1} for name in paged}
    asked |= {"search": {"query": "tea", "limit": 1}, "ext/find": {"limit": 1}, "ext/audit/tail": {"limit": 1}}
    replies = {name: world.admin.call(name, **payload) for name, payload in asked.items()}
    tokens = {name: reply.data.get("next_token") for name, reply in replies.items() if reply.status == 200}
    tokens = {name: token for name, token in tokens.items() if token}
    assert len(tokens) >= 12, tokens.keys()
    for name, token in tokens.items():
        assert world.admin.call(name, **asked[name], pagination_token=token).status == 200

        @fuzz(garbled(*tokens.values()) | garbled(token), examples=4)
        def _(other, name=name, token=token):
            reply = world.admin.call(name, **asked[name], pagination_token=other)
            assert other == token or "pagination_token" in reply.error["message"], (name, other)
            assert reply.status < 500


def test_a_damaged_body_is_done_or_refused(fuzz, gateway):
    admin = World(gateway).admin

    @fuzz(garbled(json.dumps(admin.envelope("search", {"intent": INTENT}))), examples=60)
    def _(text):
        assert admin.send("search", text.encode(errors="surrogatepass")).status < 500, text
