"""Updates, states, and time."""

import pytest

from ..support.adapters import any_adapter, each_ledger
from ..support.agents import in_parallel, user

STATES = {"expire": "expired", "revoke": "revoked", "delete": "deleted"}


@each_ledger
def test_a_patch_merges_three_fields_and_replaces_the_rest(ana):
    memory_id = ana.write(content={"d": {"a": 1}}, extensions={"x:a": 1}, evidence_refs=["t1"], ttl_seconds=9).id
    patched = ana.patch(
        memory_id,
        content={"statement": "Ana likes coffee", "d": {"b": None}},
        extensions={"x:b": 2},
        backend_ref={"shard": 1},
        evidence_refs=["t2"],
        ttl_seconds=None,
    ).memory
    assert patched == ana.get(memory_id).memory
    assert patched["content"] == {"statement": "Ana likes coffee", "d": {"a": 1, "b": None}}
    assert (patched["extensions"], patched["evidence_refs"]) == ({"x:a": 1, "x:b": 2}, ["t2"])
    assert (patched["backend_ref"]["shard"], "ttl_seconds" in patched) == (1, False)
    assert (ana.found("tea"), ana.found("coffee")) == ([], ["Ana likes coffee"])
    dated = ana.call("update", memory_id=memory_id, patch={}, updated_at="2030-02-02T00:00:00Z")
    assert dated.memory["updated_at"] == "2030-02-02T00:00:00Z"


@each_ledger
def test_a_memory_that_was_read_can_be_sent_back_as_a_patch(ana):
    memory = ana.write().memory
    assert ana.patch(memory["memory_id"], **{**memory, "confidence": 0.3}).memory["confidence"] == 0.3


@pytest.mark.parametrize(
    ("patch", "status"),
    [
        ({"backend_ref": {"tenant_id": "globex"}}, 403),
        ({"subject": user("bo")}, 403),
        ({"memory_id": "other"}, 403),
        ({"created_at": "2020-01-01T00:00:00Z"}, 403),
        ({"sensitivity": "public"}, 403),
        ({"sensitivity": None}, 403),
        ({"backend_ref": {"mgp_state": "deleted"}}, 400),
        ({"colour": "red"}, 400),
        ({"content": {"statement": ""}}, 400),
        ({"content": "text"}, 400),
        ({"scope": None}, 400),
        ({"extensions": {"memwarden:source_priority": "high"}}, 400),
    ],
)
@any_adapter
def test_a_bad_patch_is_refused_and_audited(ana, admin, patch, status):
    memory_id = ana.write(sensitivity="confidential").id
    before = admin.get(memory_id).memory
    assert ana.patch(memory_id, **patch).status == status
    assert admin.get(memory_id).memory == before
    assert [event["decision"]["decision"] for event in ana.events(action="update")] == ["deny"]


def test_changing_the_scope_changes_who_finds_a_memory(ana, bo):
    memory_id = ana.write().id
    ana.patch(memory_id, scope="shared_team")
    assert bo.found("tea") == ana.found("tea") == ["Ana likes tea"]
    ana.patch(memory_id, scope="user")
    assert (bo.found("tea"), ana.found("tea")) == ([], ["Ana likes tea"])


def test_parallel_patches_all_land_while_readers_keep_reading(ana):
    memory_id = ana.write().id

    def work(n):
        return ana.patch(memory_id, content={f"k{n}": n}).id if n % 3 == 0 else ana.get(memory_id).id

    assert set(in_parallel(work, range(120))) == {memory_id}
    assert len(ana.get(memory_id).memory["content"]) == 41


def test_a_ttl_applies_at_the_exact_instant(gateway, ana):
    memory_id = ana.write(ttl_seconds=60).id
    gateway.clock.advance(59.999999)
    assert ana.found("tea") == [ana.get(memory_id).data["consumable_text"]] == ["Ana likes tea"]
    gateway.clock.advance(0.000001)
    assert (ana.found("tea"), ana.state(memory_id)) == ([], "expired")
    assert "likes" not in ana.get(memory_id).text
    assert ana.found_with_expired("tea") == ["Ana likes tea"]
    assert ana.patch(memory_id, ttl_seconds=9999).refusal == (409, "memory_expired")


def test_search_hides_what_is_outside_its_validity(gateway, ana):
    window = {"valid_from": gateway.clock.text(10), "valid_to": gateway.clock.text(20)}
    ana.write("on call", **window)
    ana.write("on call with Bo", type="relationship", content=window)
    seen = []
    for _ in range(3):
        seen.append(len(ana.found("call")))
        gateway.clock.advance(10)
    assert (seen, len(ana.found_with_expired("call"))) == ([0, 2, 0], 2)


@pytest.mark.parametrize(("operation", "state"), STATES.items())
def test_a_transition_hides_the_memory_and_can_be_repeated(ana, admin, operation, state):
    memory_id = ana.write().id
    for _ in range(2):
        reply = ana.end(operation, memory_id, reason="asked", **{f"{state}_at": "2029-01-01T00:00:00Z"})
        assert reply.data == {"memory_id": memory_id, "state": state}
    for caller in (ana, admin):
        assert caller.state(memory_id) == state
        assert caller.get(memory_id).data["consumable_text"] == "semantic_fact metadata only"
    assert ana.found("tea") == []
    assert ana.found_with_expired("tea") == (["Ana likes tea"] if state == "expired" else [])
    entry = ana.entries(action=operation)[0]
    assert (entry["reason"], entry["effective_at"]) == ("asked", "2029-01-01T00:00:00Z")


def test_states_move_only_forward(ana):
    memory_id = ana.write().id
    assert [ana.end(operation, memory_id).data["state"] for operation in STATES] == list(STATES.values())
    attempts = [
        ana.end("expire", memory_id),
        ana.end("revoke", memory_id),
        ana.patch(memory_id, confidence=1),
        ana.write(hint={"strategy": "reinforce"}, memory_id=memory_id),
        ana.write(hint={"strategy": "upsert"}, memory_id=memory_id),
        ana.propose(hint={"strategy": "reinforce", "if_match_memory_id": memory_id}),
    ]
    assert {reply.refusal for reply in attempts} == {(409, "memory_deleted")}
    assert ana.state(memory_id) == "deleted"
    assert "likes" not in ana.get(memory_id).text


@any_adapter
def test_a_transition_cannot_be_dated_in_the_future(gateway, ana):
    memory_id = ana.write().id
    assert ana.end("expire", memory_id, expired_at=gateway.clock.text(3600)).status == 400
    assert ana.state(memory_id) == "active"


@any_adapter
def test_only_a_privileged_caller_ends_a_memory_that_needs_review(ana, admin):
    slot = {"strategy": "create", "conflict_key": "contract"}
    source = ana.write("scratch").id
    memory_id = ana.write(hint=slot, retention_policy="manual_review_required").id
    attempts = [
        *(ana.end(operation, memory_id) for operation in [*STATES, "purge"]),
        ana.patch(memory_id, retention_policy="ephemeral"),
        ana.patch(memory_id, ttl_seconds=0),
        ana.patch(memory_id, valid_from="9999-01-01T00:00:00Z"),
        ana.patch(memory_id, derived_from=[source]),
        ana.write("gone", {"strategy": "replace"}, memory_id=memory_id),
    ]
    assert {reply.refusal for reply in attempts} == {(409, "review_required")}
    assert ana.write("rival", slot).refusal == (409, "conflicts_with")
    assert admin.end("purge", memory_id).status == 200
