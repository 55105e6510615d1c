"""Candidates, merge strategies, merge hints, retries and batches."""

import pytest

from ..support.adapters import any_adapter, each_ledger, every_adapter
from ..support.agents import in_parallel, user

pytestmark = each_ledger


def evidence(ref):
    return {"kind": "chat_message", "ref": ref}


@every_adapter
def test_a_memory_comes_back_as_it_was_written(ana, adapter):
    memory = ana.memory(
        content={"n": 10**30, "x": 0.1, "none": None, "deep": {"list": [True, "é 😀 \u2028"]}, "": ""},
        created_at="2029-12-31T23:00:00.123456789+05:30",
        updated_at="2029-12-31t23:59:60z",
        confidence=0.5,
        sensitivity="public",
        retention_policy="persistent",
        ttl_seconds=10**25,
        assertion_mode="observed",
        asserted_by=user("ana"),
        confirmed_by_user=False,
        evidence=[{**evidence("turn-1"), "metadata": {"a": None}}],
        evidence_refs=["turn-1"],
        derived_from=["elsewhere"],
        valid_from=None,
        valid_to=None,
        backend_ref={"mine": 1},
        extensions={"acme:tag": ["x"]},
    )
    expected = {**memory, "backend_ref": {"mine": 1, "tenant_id": "acme", "adapter": adapter, "mgp_state": "active"}}
    assert ana.call("write", memory=memory).memory == expected
    assert ana.get(memory["memory_id"]).memory == ana.results("tea")[0]["memory"] == expected


@every_adapter
def test_any_id_round_trips(gateway, ana):
    ids = ["../x", "a/b", "CON", "Case", "case", "' OR 1=1 --", '"]', "%", "名前", " ", "a\r\nb", "1", "01", "x" * 512]
    for memory_id in ids:
        ana.write(f"kept under {memory_id}", memory_id=memory_id)
    assert [ana.get(memory_id).data["consumable_text"] for memory_id in ids] == [f"kept under {id}" for id in ids]
    assert {result["memory"]["memory_id"] for result in ana.results("kept", limit=50)} == set(ids)
    assert [path.name for path in gateway.data_dir.parent.iterdir()] == [gateway.data_dir.name]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ({"statement": " ", "summary": "s", "fact": "f"}, "s"),
        ({"fact": "f"}, "f"),
        ({"name": "Ána"}, '{"name": "Ána"}'),
    ],
)
@any_adapter
def test_consumable_text(ana, content, text):
    assert ana.call("write", memory={**ana.memory(type="profile"), "content": content}).data["consumable_text"] == text


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("assertion", "asserted"), ("correction", "asserted"), ("confirmation", "confirmed"), ("derived", "derived")],
)
@any_adapter
def test_a_candidate_becomes_a_memory(gateway, ana, kind, mode):
    labels = {"confidence": 0.7, "ttl_seconds": 60, "retention_policy": "time_bound", "sensitivity": "public"}
    memory = ana.propose(
        candidate_kind=kind, candidate_id="c1", content={"fact": "tea"}, source_evidence=[evidence("t1")], **labels
    ).memory
    assert memory["content"] == {"fact": "tea", "statement": "Ana likes tea"}
    assert (memory["assertion_mode"], memory["asserted_by"]) == (mode, {"kind": "agent", "id": "assistant"})
    assert (memory["evidence"], memory["evidence_refs"]) == ([evidence("t1")], ["t1"])
    assert (memory["created_at"], memory["extensions"]) == (gateway.clock.text(), {"memwarden:candidate_id": "c1"})
    assert labels.items() <= memory.items()


@any_adapter
def test_the_payloads_hint_outranks_the_candidates(ana):
    own = {"strategy": "create", "dedupe_key": "drink"}
    first = ana.propose(merge_hint=own)
    second = ana.propose("Ana likes coffee", {"strategy": "upsert"}, merge_hint=own)
    assert (second.id, second.data["resolution"]) == (first.id, "replaced")


@pytest.mark.parametrize(
    ("strategy", "resolution", "content", "refs"),
    [
        ("upsert", "replaced", {"statement": "new", "d": {"b": 2}}, ["t2"]),
        ("replace", "replaced", {"statement": "new", "d": {"b": 2}}, ["t2"]),
        ("merge", "merged", {"statement": "new", "d": {"a": 1, "b": 2}}, ["t1", "t2"]),
        ("dedupe", "deduped", {"statement": "old", "d": {"a": 1}}, ["t1", "t2"]),
        ("reinforce", "reinforced", {"statement": "old", "d": {"a": 1}}, ["t1", "t2"]),
    ],
)
def test_merge_strategies(ana, strategy, resolution, content, refs):
    hint = {"strategy": strategy, "dedupe_key": "k"}
    first = ana.propose("old", hint, content={"d": {"a": 1}}, source_evidence=[evidence("t1")])
    second = ana.propose("new", hint, content={"d": {"b": 2}}, source_evidence=[evidence("t2")])
    assert (first.data["resolution"], second.data["resolution"]) == ("created", resolution)
    stored = ana.get(first.id).memory
    assert stored == second.memory
    assert (stored["content"], stored["evidence_refs"], stored["extensions"]["mgp:dedupe_key"]) == (content, refs, "k")
    assert ana.found("old new") == [content["statement"]]


@pytest.mark.parametrize("hint", [None, {"strategy": "create"}, {"strategy": "manual_review_required"}])
def test_an_existing_memory_is_not_overwritten_unasked(ana, hint):
    assert ana.write("first", hint, memory_id="m1").data["resolution"] == "created"
    assert ana.write("second", hint, memory_id="m1").status == 409
    assert ana.found("first second") == ["first"]


def test_equal_statements_are_one_memory_only_under_a_hint(ana):
    assert len({ana.propose().id, ana.propose().id, ana.propose(hint={"strategy": "create"}).id}) == 3
    dedupe = {"strategy": "dedupe"}
    assert ana.propose("ana  likes TEA", dedupe).data["resolution"] == "deduped"
    assert ana.propose(hint=dedupe, proposed_type="preference").data["resolution"] == "created"
    assert ana.propose(hint=dedupe, scope="org").data["resolution"] == "created"
    assert len({ana.propose("yes", {**dedupe, "conflict_key": key}).id for key in ("vegan", "driver", "vegan")}) == 2


def test_if_match_is_a_precondition(ana):
    written = ana.write("one")
    hint = {"strategy": "replace", "if_match_memory_id": written.id, "if_match_updated_at": "2030-01-01T01:00:00+01:00"}
    replaced = ana.propose("two", hint)
    assert (replaced.id, replaced.data["resolution"]) == (written.id, "replaced")
    assert ana.propose("three", hint).refusal == (409, "if_match_failed")
    assert ana.propose("three", {"strategy": "upsert", "if_match_memory_id": "nope"}).refusal == (
        409,
        "if_match_failed",
    )
    hint["if_match_updated_at"] = replaced.memory["updated_at"]
    assert sorted(in_parallel(lambda n: ana.propose(f"racer {n}", hint).status, range(8))) == [200] + [409] * 7


def test_a_lower_source_priority_cannot_replace_a_higher(ana):
    hint = {"strategy": "upsert", "dedupe_key": "k"}
    ana.propose("from the CRM", {**hint, "source_priority": 10})
    assert ana.propose("from gossip", {**hint, "source_priority": 1}).refusal == (409, "lower_source_priority")
    assert ana.propose("from nowhere", hint).refusal == (409, "lower_source_priority")
    assert ana.propose("from Ana", {**hint, "source_priority": 10**30}).data["resolution"] == "replaced"


def test_a_coalesce_window_limits_how_old_a_duplicate_can_be(gateway, ana):
    hint = {"strategy": "dedupe", "coalesce_window_seconds": 60}
    first = ana.propose(hint=hint).id
    gateway.clock.advance(60)
    assert ana.propose(hint=hint).id == first
    gateway.clock.advance(1)
    second = ana.propose(hint=hint).id
    assert second != first
    assert ana.propose(hint=hint).id == second


@any_adapter
def test_reinforcement_raises_confidence_by_its_weight(ana):
    ana.propose(confidence=0.5)
    assert ana.propose(hint={"strategy": "reinforce"}, source_evidence=[evidence("t1")]).memory["confidence"] == 0.55
    weighted = ana.propose(hint={"strategy": "reinforce", "reinforcement_weight": 2}).memory
    assert (weighted["confidence"], weighted["extensions"]["memwarden:reinforcement"]) == (0.6355, 3)


@pytest.mark.parametrize("strategy", ["dedupe", "reinforce"])
def test_recall_does_not_feed_itself(ana, adapter, strategy):
    original = ana.propose("Ana prefers Vim", confidence=0.6, source_evidence=[evidence("t1")])
    for _ in range(200 if adapter == "sqlite" else 10):
        (recalled,) = ana.found("Vim")
        ana.propose(
            recalled, {"strategy": strategy}, confidence=1, source_evidence=[evidence("t1"), evidence(original.id)]
        )
    assert [result["memory"] for result in ana.results("Vim")] == [original.memory]


@every_adapter
def test_parallel_duplicates_make_one_memory(ana):
    hint = {"strategy": "dedupe", "dedupe_key": "k"}
    replies = in_parallel(lambda n: ana.propose(f"tea {n}", hint, source_evidence=[evidence(f"t{n}")]), range(20))
    assert sorted(reply.data["resolution"] for reply in replies) == ["created"] + ["deduped"] * 19
    (result,) = ana.results("tea")
    assert len(result["memory"]["evidence"]) == 20


def test_a_dead_memory_does_not_swallow_a_fresh_one(gateway, ana):
    hint = {"strategy": "dedupe", "dedupe_key": "k"}
    lapsed = ana.propose(hint=hint, ttl_seconds=60).id
    gateway.clock.advance(60)
    fresh = ana.propose(hint=hint)
    assert (fresh.data["resolution"], ana.state(lapsed), ana.state(fresh.id)) == ("created", "expired", "active")


def test_a_merged_ttl_counts_from_the_incoming_write(gateway, ana):
    written = ana.propose()
    gateway.clock.advance(3600)
    ana.propose(hint={"strategy": "merge"}, ttl_seconds=60)
    gateway.clock.advance(59)
    assert ana.state(written.id) == "active"
    gateway.clock.advance(1)
    assert ana.state(written.id) == "expired"


def test_a_retry_gets_the_first_answer_for_a_day(gateway, ana, bo):
    replies = in_parallel(lambda _: ana.call("write", "r1", candidate=ana.candidate()), range(10))
    assert {(reply.id, reply.data["resolution"]) for reply in replies} == {(replies[0].id, "created")}
    assert ana.call("write", "r1", candidate=ana.candidate("Ana likes coffee")).id != replies[0].id
    assert bo.call("write", "r1", candidate=ana.candidate()).status == 403
    gateway.clock.advance(24 * 3600 - 1)
    assert ana.call("write", "r1", candidate=ana.candidate()).id == replies[0].id
    gateway.clock.advance(1)
    assert ana.call("write", "r1", candidate=ana.candidate()).id != replies[0].id


def test_an_idempotency_key_promises_one_body(ana, bo):
    hint = {"strategy": "create", "idempotency_key": "once"}
    assert ana.propose(hint=hint).data == ana.propose(hint=hint).data
    assert ana.propose("Ana likes coffee", hint).refusal == (409, "idempotency_key_reused")
    assert bo.propose(hint=hint).data["resolution"] == "created"
    assert ana.found("likes") == ["Ana likes tea"]


@every_adapter
def test_a_late_retry_neither_shows_nor_revives_what_has_gone(ana):
    def retry():
        return ana.call("write", "r1", candidate=ana.candidate())

    memory_id = retry().id
    ana.end("revoke", memory_id)
    assert retry().data["return_mode"] == "metadata_only"
    ana.end("purge", memory_id)
    assert retry().refusal == (404, "purged_since")
    assert ana.found("tea") == []
    assert ana.call("write", "r1", candidate=ana.candidate("Something else entirely")).status == 200


def test_a_retried_update_does_not_undo_a_later_one(ana):
    memory_id = ana.write().id
    ana.call("update", "r1", memory_id=memory_id, patch={"confidence": 0.1})
    ana.patch(memory_id, confidence=0.9)
    assert ana.call("update", "r1", memory_id=memory_id, patch={"confidence": 0.1}).memory["confidence"] == 0.9


@every_adapter
def test_a_batch_applies_in_order_and_each_item_stands_alone(ana):
    items = [
        {"memory": ana.memory("one", memory_id="m1")},
        {"memory": ana.memory("again", memory_id="m1")},
        {"memory": ana.memory("not hers", subject=user("bo"))},
        {"candidate": ana.candidate("two")},
        {"candidate": ana.candidate("two"), "merge_hint": {"strategy": "dedupe"}},
        {"memory": ana.memory("three", memory_id="m1"), "merge_hint": {"strategy": "upsert"}},
    ]
    for _ in ("first time", "retry"):
        results = ana.call("write/batch", "b1", items=items).data["results"]
        outcomes = [result.get("resolution") or result["error"]["code"] for result in results]
        assert outcomes == [
            "created",
            "MGP_CONFLICT_UNRESOLVED",
            "MGP_SCOPE_VIOLATION",
            "created",
            "deduped",
            "replaced",
        ]
    assert sorted(ana.found("one two three again")) == ["three", "two"]
    assert len(ana.events(request_id="b1")) == 12


@pytest.mark.parametrize("by", ["write", "patch", "update"])
@any_adapter
def test_sending_back_a_memorys_own_time_does_not_defeat_if_match(ana, by):
    read = ana.patch(ana.write().id, confidence=0.1).memory
    hint = {"strategy": "replace", "if_match_updated_at": read["updated_at"]}
    changes = {
        "write": lambda: ana.call("write", memory={**read, "confidence": 0.2}, merge_hint=hint),
        "patch": lambda: ana.patch(read["memory_id"], **{**read, "confidence": 0.2}),
        "update": lambda: ana.call("update", memory_id=read["memory_id"], patch={}, updated_at=read["updated_at"]),
    }
    assert changes[by]().status == 200
    assert ana.call("write", memory=read, merge_hint=hint).refusal == (409, "if_match_failed")


@pytest.mark.parametrize(
    ("first", "second", "strategy"),
    [
        ({"retention_policy": "session_bound"}, {"retention_policy": "persistent"}, "dedupe"),
        ({}, {"retention_policy": "session_bound"}, "upsert"),
        ({"valid_from": "2099-01-01T00:00:00Z"}, {}, "dedupe"),
        (
            {"content": {"fact_key": "shoe", "fact_value": 38}},
            {"content": {"fact_key": "shoe", "fact_value": 40}},
            "dedupe",
        ),
    ],
)
@any_adapter
def test_equal_words_that_hold_differently_are_separate_memories(gateway, first, second, strategy):
    ana = gateway.agent(session_id="s1")
    ana.write(**first)
    assert ana.write(hint={"strategy": strategy}, **second).data["resolution"] == "created"
    assert gateway.agent(session_id="s2").found("tea") == ["Ana likes tea"]


def test_a_confirmation_confirms_the_memory_that_it_repeats(ana):
    ana.propose()
    confirmed = ana.propose(hint={"strategy": "dedupe"}, candidate_kind="confirmation").memory
    assert (confirmed["assertion_mode"], confirmed["confirmed_by_user"]) == ("confirmed", True)
