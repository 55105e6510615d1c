"""The REST routes, and what AMP gains from the gateway behind them."""

import json

import pytest

from memwarden_gateway.policy.cedar import DEFAULT_POLICY

from ...policy.credentials import github_token
from ...support.agents import user
from ...support.servers import eventually
from .clients import ROUTES, InScope, Rest
from .test_binding import VERBS

POLICY = """
forbid (principal == Agent::"intern", action in [Action::"write", Action::"update", Action::"purge"], resource);
permit (principal == Agent::"intern", action == Action::"propose", resource);
forbid (principal == Agent::"trainee", action in [Action::"write", Action::"update"], resource);
permit (principal == Agent::"trainee", action == Action::"propose", resource);
forbid (principal == Agent::"reader", action in [Action::"write", Action::"export"], resource);
"""
ALWAYS_PROMOTED = {"memwarden:tier": "short_term", "memwarden:always_promote": True}


@pytest.fixture
def rest(gateway, tenant):
    return Rest(gateway, tenant)


@pytest.fixture
def amp(rest):
    return InScope(rest, agent_id="assistant")


@pytest.fixture
def ana(gateway, tenant):
    return gateway.agent("ana", tenant=tenant)


def test_every_route(amp, rest):
    first = amp.store(private=True)
    (second,) = (each["id"] for each in amp("batch_encode", entries=[{"content": "More tea"}])["results"])
    odd = "a/b %2F?é"
    assert amp.load(amp.row(odd), amp.row("stats")) == (2, 0, [])
    for memory_id in (odd, "stats"):
        assert amp("update", id=memory_id, content="coffee") == {"status": "updated", "id": memory_id}
        assert amp("pin", id=memory_id) == {"status": "pinned"}
        assert [amp("forget", id=memory_id)["status"] for _ in range(2)] == ["forgotten", "not_found"]
    assert amp("consolidate")["status"] == "ok" and rest.call("stats", agent_id="assistant")["memory_count"] == 2
    page = rest.request("export", agent_id="assistant", page_size=1)
    assert (page.headers["Content-Type"], page.json()["id"]) == ("application/x-ndjson", first)
    last = amp("export", cursor=page.headers["X-AMP-Next-Cursor"])
    assert json.loads(last["ndjson"])["id"] == second and "next_cursor" not in last
    for headers, expected in (({}, {None}), ({"X-AMP-Compat": "v1.0"}, {"private", "shared"})):
        assert {each.get("visibility") for each in amp("recall", query="tea", headers=headers)["results"]} == expected


@pytest.mark.parametrize("verb", ROUTES)
def test_a_route_needs_a_scope_and_a_true_key(gateway, tenant, rest, verb):
    assert set(rest.refusal(verb, **VERBS[verb][1])) == {"amp_error_code", "message"}
    response = Rest(gateway, tenant, "mwk_wrong").request(verb, agent_id="a", **VERBS[verb][1])
    assert (response.status_code, response.json()["amp_error_code"]) == (401, "invalid_request")


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        *(("POST", "", body, 400) for body in ("{", "[]", '{"agent_id": "a", "content": "\\ud800"}')),
        ("POST", "", '{"agent_id": "a", "content": "x", "metadata": {"a": NaN}}', 400),
        ("DELETE", "/x", '{"agent_id": "a", "id": "y"}', 400),
        ("DELETE", "/x?agent_id=b", '{"agent_id": "a"}', 400),
        ("GET", "/stats?agent_id=a&team=b", "", 400),
        ("GET", "/recall", "", 405),
    ],
)
def test_a_bad_request_gets_an_amp_error(rest, method, path, body, status):
    response = rest.http.request(
        method, f"/v1/memories{path}", content=body, headers={"Content-Type": "application/json"}
    )
    assert (response.status_code, response.json()["amp_error_code"]) == (status, "invalid_request")


def test_mgp_finds_what_amp_wrote_and_only_teams_are_shared(gateway, tenant, amp, rest, ana):
    metadata = {"amp.ttl": 60, "amp.confidence": 0.5}
    private = amp.within(user_id="ana", group_id="g").store("Her tea", source="user_stated", metadata=metadata)
    amp.store("Its tea")
    InScope(rest, workspace_id="w").store("Our tea")
    memory = ana.get(private).memory
    assert (memory["subject"], memory["scope"], memory["source"]["kind"]) == (user("ana"), "user", "human")
    assert (memory["ttl_seconds"], memory["confidence"], memory["assertion_mode"]) == (60, 0.5, "asserted")
    assert sorted(ana.found("tea")) == ["Her tea", "Its tea", "Our tea"]
    assert gateway.agent("bo", tenant=tenant, name="other").found("tea") == ["Our tea"]
    amp("update", id=private, metadata={"amp.ttl": None})
    assert "ttl_seconds" not in ana.get(private).memory
    amp("forget", id=private)
    eventually(lambda: not gateway.copies_of("Her tea"))
    assert "purge" in {event["action"] for event in ana.events()}


def test_amp_sees_mgp_memories_by_subject_and_creator(gateway, tenant, amp, rest, ana):
    hers = ana.write("Ana likes tea").id
    by_other = gateway.agent("ana", tenant=tenant, name="other").write("Green tea").id
    its = ana.write("Brew tea", subject={"kind": "agent", "id": "assistant"}, scope="agent").id
    ours = ana.write("Tea at four", subject={"kind": "custom", "id": "group:g"}, scope="shared_team").id
    for scope, expected in [
        ({"user_id": "ana"}, {hers, by_other}),
        ({"user_id": "ana", "agent_id": "assistant"}, {hers}),
        ({"agent_id": "assistant"}, {hers, its, ours}),
        ({"group_id": "g"}, {ours}),
        ({"user_id": "ana", "session_id": "s"}, set()),
        ({"user_id": "bo"}, set()),
    ]:
        assert set(InScope(rest, **scope).recalled()) == expected, scope
    (row,) = amp.within(user_id="ana").rows()
    assert row["scope"] == {"agent_id": "assistant", "user_id": "ana"} and hers in amp.ids(source=row["source"])
    assert amp.ids(source="crm") == [] and amp.load(row) == (0, 1, [])
    amp("update", id=hers, content="Ana likes mate", metadata={"a": 1})
    assert amp.ids(metadata_filters=[{"key": "a", "operator": "eq", "value": 1}]) == [hers]
    assert ana.get(hers).memory["content"]["statement"] == "Ana likes mate"
    assert amp.load(row, on_conflict="overwrite") == (1, 0, [])
    assert ana.get(hers).memory["content"]["statement"] == "Ana likes tea"


def test_a_redacted_memory_stays_redacted(amp, ana):
    hers = amp.within(user_id="ana")
    memory_id = hers.store("Secret tea", metadata={"a": "secret"})
    ana.patch(memory_id, sensitivity="confidential")
    (result,) = hers("recall", query="tea")["results"]
    assert result["redacted"] == "masked" and "ecret" not in json.dumps([result, hers.rows()])
    assert hers.ids(metadata_filters=[{"key": "a", "operator": "eq", "value": "secret"}]) == []
    assert "redacted" in hers.invalid("update", id=memory_id, metadata={"b": 1})
    assert hers.load(*hers.rows(), hers.row(memory_id), on_conflict="overwrite") == (0, 0, [1, 2])
    assert hers("forget", id=memory_id) == {"status": "forgotten"}


def test_a_scope_forgets_what_it_can_no_longer_see(gateway, amp, ana):
    hers, neighbour = (amp.within(user_id="ana", session_id=name) for name in ("s", "t"))
    hers.load(hers.row("imported", "Hidden narwhal"))
    ids = ["imported", hers.store("Hidden narwhal"), hers.store("Hidden narwhal")]
    imported, masked, deleted = (memory["memory_id"] for memory in ana.exported())
    assert {ana.patch(each, sensitivity="restricted").status for each in (imported, masked)} == {200}
    assert ana.end("delete", deleted).status == 200 and hers.count() == 0
    elsewhere = InScope(Rest(gateway, "elsewhere"), **hers.scope)
    for memory_id in ids:
        statuses = [scope("forget", id=memory_id)["status"] for scope in (neighbour, elsewhere, hers, hers)]
        assert statuses == ["not_found", "not_found", "forgotten", "not_found"]
    assert [ana.get(each).status for each in (imported, masked, deleted)] == [404] * 3


def test_an_erasure_reaches_the_pinned_the_merged_and_the_consolidated(gateway, tenant, amp, ana):
    hers = amp.within(user_id="ana", group_id="g")
    pinned, kept, merged = (hers.store(f"Quetzal {number}") for number in range(3))
    hers("pin", id=pinned)
    hers("update", id=pinned, content="Quetzal anew", metadata={"a": "Quetzal"})
    assert ana.call("ext/merge", canonical_id=kept, duplicate_ids=[merged], strategy="merge_content").status == 200
    for _ in range(2):
        ana.write("Quetzal again", extensions=ALWAYS_PROMOTED)
    assert amp("consolidate")["memories_processed"] == 2 and amp.count() == 3
    assert gateway.admin(tenant=tenant).call("ext/subject/erase", subject=user("ana")).status == 200
    assert amp.count() == 0
    eventually(lambda: not gateway.files_holding("Quetzal"))


def test_credentials_are_replaced(gateway, amp):
    token = github_token()
    amp.store(f"The tea key is {token}", source=token, metadata={"key": token})
    assert token not in json.dumps(amp("recall", query="tea")) and not gateway.files_holding(token)
    assert amp.count() == 1


def test_consolidation_settles_the_short_term_memories_of_the_scope(gateway, tenant, amp, ana):
    _, pinned = (ana.write(text, extensions=ALWAYS_PROMOTED).id for text in ("Tea", "Mate"))
    gateway.agent("bo", tenant=tenant, name="other").write(extensions=ALWAYS_PROMOTED)
    amp("pin", id=pinned)
    assert amp("stats")["unconsolidated_count"] == 1
    assert amp("consolidate", depth="light") == {"status": "ok", "memories_processed": 1}
    assert [InScope(amp.client, agent_id=name)("stats")["unconsolidated_count"] for name in ("assistant", "other")] == [
        0,
        1,
    ]


def test_a_key_bounds_the_scopes(gateway, tenant, amp):
    others = amp.within(user_id="bo").store()
    hers = InScope(Rest(gateway, tenant, gateway.key("agent", tenant, subject="ana")), agent_id="assistant")
    memory_id = hers.store()
    assert hers.ids() == [memory_id] and gateway.agent("ana", tenant=tenant).get(memory_id).memory["subject"] == user(
        "ana"
    )
    assert hers("forget", id=others) == {"status": "not_found"}
    error = hers.client.refusal("recall", scope={"user_id": "bo"}, query="tea")
    assert error["message"].startswith("scope names another subject")
    assert (error["amp_error_code"], error["mgp_error_code"]) == ("invalid_request", "MGP_POLICY_DENIED")
    assert hers.load(hers.within(user_id="bo").row("his"), hers.row("hers")) == (1, 0, [1])
    shared = InScope(hers.client, group_id="g").store()
    his = InScope(Rest(gateway, tenant, gateway.key("agent", tenant, subject="bo")), group_id="g")
    for verb, given in (("forget", {}), ("pin", {}), ("update", {"content": "x"}), ("update", {"metadata": {"a": 1}})):
        assert "shared memory" in his.invalid(verb, id=shared, **given)
    assert [(row["id"], row["status"], row["metadata"]) for row in his.rows()] == [(shared, "active", {})]
    bound = Rest(gateway, tenant, gateway.key("agent", tenant, agent="other"))
    InScope(bound, agent_id="assistant").invalid("stats")
    InScope(bound, agent_id="assistant").invalid("batch_encode", entries=[{"content": "a"}, {"content": "b"}])
    assert InScope(Rest(gateway, "elsewhere"), **amp.scope).count() == 0


def test_policy_holds_and_denies(start_gateway, tmp_path):
    (tmp_path / "policy.cedar").write_text(DEFAULT_POLICY + POLICY)
    gateway = start_gateway(policy=tmp_path / "policy.cedar")
    intern, reader = (InScope(Rest(gateway, "acme"), agent_id=name) for name in ("intern", "reader"))
    held = intern("encode", content="tea")
    assert held["status"] == "queued" and intern.recalled() == []
    gateway.admin().call("ext/review/approve", review_id=held["event_id"]).data  # noqa: B018
    assert intern.recalled() == [held["id"]]
    batch = intern("batch_encode", entries=[{"content": "a"}, {"content": "b"}])
    assert [each["status"] for each in batch["results"]] == ["queued"] * 2 and batch["summary"]["failed"] == 2
    assert intern("import", ndjson=json.dumps(intern.row("a")))["event_id"]
    for verb, given in (("update", {"content": "x"}), ("update", {"metadata": {"a": 1}}), ("forget", {})):
        assert intern.client.refusal(verb, scope=intern.scope, id=held["id"], **given)["event_id"]
    assert [(row["content"], row["metadata"]) for row in intern.rows()] == [("tea", {})]
    trainee = InScope(intern.client, agent_id="trainee")
    held = trainee("encode", content="tea")
    assert [trainee("forget", id=held["id"])["status"] for _ in range(2)] == ["forgotten", "not_found"]
    assert gateway.admin().call("ext/review/approve", review_id=held["event_id"]).status == 409
    gateway.admin().write(subject={"kind": "agent", "id": "trainee"}, scope="agent", extensions=ALWAYS_PROMOTED)
    assert trainee("consolidate") == {"status": "ok", "memories_processed": 0, "left_alone_count": 1}
    reader.invalid("encode", content="tea")
    reader.invalid("export")
    assert reader("forget", id="nothing") == {"status": "not_found"}
