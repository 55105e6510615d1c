import json

import pytest

from ...console.visitors import text_of
from ...support.servers import eventually
from .wire import DAY, Wire


def test_forget_unites_ids_and_filter_within_the_user(wire, ana):
    named = wire.remember("Tea one", user_id="ana")
    matched, bos = (wire.remember("Tea two", user_id=name, metadata={"topic": "x"}) for name in ("ana", "bo"))
    agents = wire.remember("Tea three", metadata={"topic": "x"})
    asked = {"ids": [named, bos, agents, "nothing"], "filter": {"topic": "x"}, "user_id": "ana"}
    reply = wire.call("forget", **asked, reason="She asked")
    assert (reply["forgotten_ids"], reply["stores"]) == ([named, matched], [{"store": "memwarden", "count": 2}])
    assert (ana.state(named), wire.call("forget", **asked)["forgotten_ids"]) == ("deleted", [])
    assert wire.call("forget", **asked, hard_delete=True)["forgotten_ids"] == [named, matched]
    assert {*wire.ids("tea")} == {bos, agents}


def test_a_hard_delete_reaches_deleted_rows_and_leaves_the_text_nowhere(wire, gateway, ana):
    by_id, by_filter = (wire.remember(f"Quokka {name}", user_id="ana", source=name) for name in ("user", "feed"))
    assert wire.call("forget", filter={"user_id": "ana"})["stores"][0]["count"] == 2
    assert gateway.files_holding("Quokka")
    reply = wire.call("forget", ids=[by_id], filter={"source": "feed"}, hard_delete=True)
    assert (reply["forgotten_ids"], reply["hard_delete"], ana.get(by_id).status) == ([by_id, by_filter], True, 404)
    eventually(lambda: gateway.clock.advance(60) or not gateway.files_holding("Quokka"))


def test_a_hard_delete_by_metadata_or_feeling_reaches_deleted_rows(wire, gateway, tenant, ana):
    sad = wire.remember("Sad", type="emotional", user_id="ana")
    tagged, other = (wire.remember("Tea", type="episodic", user_id="ana", metadata={"topic": each}) for each in "xy")
    bos = wire.remember("Tea", user_id="bo", metadata={"topic": "x"})
    wire.call("forget", ids=[sad, tagged, other, bos])
    assert Wire(gateway, tenant, "other").call("forget", filter={"topic": "x"}, hard_delete=True)["forgotten_ids"] == []
    bound = Wire(gateway, tenant, key=gateway.key("agent", tenant=tenant, subject="ana"))
    for client, equalities, gone in (
        (bound, {"topic": "x"}, tagged),
        (wire, {"topic": "x"}, bos),
        (wire, {"type": "emotional"}, sad),
    ):
        reply = client.call("forget", filter=equalities, hard_delete=True)
        assert (reply["forgotten_ids"], reply["stores"]) == ([gone], [{"store": "memwarden", "count": 1}])
    assert (ana.get(tagged).status, ana.state(other)) == (404, "deleted")


def test_a_rule_leaves_and_names_a_memory_that_it_cannot_see(wire, ana):
    memory_id = wire.remember("Sad", type="emotional", user_id="ana", metadata={"topic": "x"})
    ana.patch(memory_id, sensitivity="confidential")
    for kind in ("episodic", "emotional"):
        reply = wire.call("expire", policy={"type": kind})
        assert (reply["matched_count"], [each["memory_id"] for each in reply["left_alone"]]) == (0, [memory_id])
    for state in ("active", "deleted"):
        for equalities in ({"topic": "x"}, {"topic": "y"}, {"type": "episodic"}, {"type": "emotional"}):
            (store,) = wire.call("forget", filter=equalities, hard_delete=True)["stores"]
            assert store["count"] == 0 and memory_id in store["error"]
        assert ana.state(memory_id) == state
        ana.end("delete", memory_id)


def test_rules_touch_only_what_this_agent_wrote(wire, gateway, tenant):
    crm = gateway.agent("ana", tenant=tenant, name="crm")
    private, shared = crm.write("Tea").id, crm.write("Tea for all", scope="org").id
    assert shared in wire.call("forget", ids=[shared])["stores"][0]["error"]
    assert wire.call("forget", filter={"type": "semantic"}, user_id="ana")["forgotten_ids"] == []
    assert wire.call("expire", policy={"type": "semantic"})["matched_count"] == 0
    assert wire.call("forget", ids=[private], user_id="ana")["forgotten_ids"] == [private]


def test_a_staged_write_can_be_rejected_or_withdrawn(wire, admin):
    rejected, withdrawn = (wire.remember(text, user_id="ana", approval_required=True) for text in ("Tea", "More tea"))
    assert wire.call("forget", ids=[withdrawn], user_id="ana", hard_delete=True)["forgotten_ids"] == [withdrawn]
    (review,) = admin.call("ext/review/list").data["reviews"]
    assert (review["memory_id"], review["cause"]) == (rejected, "requested")
    admin.call("ext/review/reject", review_id=review["review_id"], reason="Never said")
    assert admin.call("ext/review/approve", review_id=review["review_id"]).status == 409
    assert wire.ids("tea") == []


def test_a_forget_that_needs_review_is_pending(wire, ana, reviewer):
    held, free = ana.write("Tea", retention_policy="manual_review_required").id, ana.write("More tea").id
    reply = wire.call("forget", ids=[held, free])
    assert (reply["forgotten_ids"], reply["pending_approval"], wire.ids("tea")) == ([free], True, [held])
    assert held in reply["stores"][0]["error"] and held in text_of(reviewer.http.get(reply["approval_url"]))


def test_policy_holds_a_write_whose_writer_did_not_ask(start_gateway, tmp_path):
    (policy := tmp_path / "propose.cedar").write_text(
        'permit (principal, action in [Action::"propose", Action::"search", Action::"view_raw"], resource);'
    )
    wire = Wire(start_gateway(policy=policy), "acme")
    reply = wire.call("remember", type="semantic", content="Tea")
    assert (reply["pending_approval"], reply["stores"], wire.ids("tea")) == (True, [], [])


@pytest.fixture
def rows(wire):
    return [
        wire.remember(text, user_id="ana", confidence=confidence, metadata=metadata)
        for text, confidence, metadata in (
            ("Tea one", 0.5, {"a": 1, "b": 1}),
            ("Tea two", 0.9, {"b": 2, "c": 2}),
            ("Tea three", 0.9, {"c": 3}),
        )
    ]


@pytest.mark.parametrize(
    ("strategy", "survivor", "content", "confidence", "metadata"),
    [
        ("keep_canonical", 0, "Tea one", 0.5, {"a": 1, "b": 1}),
        ("keep_highest_confidence", 1, "Tea two", 0.9, {"b": 2, "c": 2}),
        ("merge_content", 0, "Tea one\nTea three\nTea two", 0.9, {"a": 1, "b": 2, "c": 3}),
    ],
)
def test_merge_strategies(wire, ana, rows, strategy, survivor, content, confidence, metadata):
    reply = wire.call("merge", canonical=rows[0], duplicates=rows[:0:-1], strategy=strategy)
    assert reply == {"canonical": rows[0], "merged_count": 2, "strategy_used": strategy, "stores": ["memwarden"]}
    (hit,) = wire.hits("tea")
    assert (hit["id"], hit["content"], hit["confidence"], hit["metadata"]) == (
        rows[survivor],
        content,
        confidence,
        metadata,
    )
    assert ana.state(rows[2]) == "deleted"


def test_merge_by_entity_name_keeps_users_apart(wire):
    ids = {
        (user, name): wire.remember(f"{name} sells tea", user_id=user, metadata={"entity_name": name})
        for user, name in (("ana", "Acme"), ("ana", "ACME"), ("bo", "Acme"), ("bo", "ACME"), ("cy", "ACME"))
    }
    assert wire.call("merge", canonical="Nobody", duplicates=["ACME"])["merged_count"] == 0
    assert wire.call("merge", canonical="Acme", duplicates=["Nobody"])["merged_count"] == 0
    assert wire.refusal("merge", canonical=ids["ana", "Acme"], duplicates=[ids["bo", "ACME"]])[0] == 400
    assert wire.call("merge", canonical="Acme", duplicates=["ACME"], strategy="merge_content")["merged_count"] == 2
    left = {hit["user_id"]: hit["content"].count("tea") for hit in wire.hits("tea")}
    assert left == {"ana": 2, "bo": 2, "cy": 1}


def test_expiry_ands_its_keys_with_age_inclusive_and_confidence_strict(wire, gateway):
    wire.remember("Tea", confidence=0.5)
    wire.remember("Tea", confidence=0.1, type="emotional")
    doubted = wire.remember("Tea", confidence=0.49, user_id="ana")
    policy = {"older_than_days": 2, "type": "semantic", "confidence_below": 0.5}
    gateway.clock.advance(2 * DAY - 0.001)
    assert wire.call("expire", policy=policy)["matched_count"] == 0
    gateway.clock.advance(0.001)
    assert wire.call("expire", policy=policy) == {"matched_count": 1, "action_taken": "forget", "stores": ["memwarden"]}
    assert len(left := wire.ids("tea")) == 2 and doubted not in left


def test_idle_time_is_inclusive_and_the_never_recalled_are_idle(wire, gateway):
    wire.remember("Tea")
    wire.remember("Coffee", user_id="ana")
    wire.hits("coffee")
    counts = []
    for seconds in (DAY - 0.001, 0.001):
        gateway.clock.advance(seconds)
        counts.append(wire.call("expire", policy={"no_recall_in_days": 1})["matched_count"])
    assert counts == [1, 1]


def test_archive_marks_and_expires(wire, ana):
    memory_id = wire.remember("Tea", user_id="ana", metadata={"a": 1})
    assert wire.call("expire", policy={"type": "semantic"}, action="archive")["matched_count"] == 1
    (found,) = ana.call("ext/find", states=["expired"], memory_ids=[memory_id]).data["results"]
    assert (found["memory"]["extensions"]["memorywire:metadata"], wire.ids("tea")) == ({"a": 1, "archived": True}, [])


def test_our_extensions_state_their_format(wire, ana):
    ids = [wire.remember("Tea", user_id="ana"), ana.write("Tea through MGP").id]
    assert ana.get(ids[0]).memory["extensions"]["memorywire:format"] == 1
    wire.call("expire", policy={"type": "semantic"}, action="demote")
    assert ana.get(ids[1]).memory["extensions"] == {"memorywire:format": 1, "memorywire:score_factor": 0.25}


@pytest.mark.parametrize("fusion", ["rrf", "max"])
def test_demote_quarters_later_scores_once_and_before_the_limit(wire, fusion):
    best, second = wire.remember("Tea", confidence=0.2, user_id="ana"), wire.remember("Tea shop")
    before = wire.scores("tea", fusion=fusion)
    for _ in range(2):
        assert wire.call("expire", policy={"confidence_below": 0.5}, action="demote")["matched_count"] == 1
    assert wire.scores("tea", fusion=fusion) == {best: before[best] / 4, second: before[second]}
    assert [wire.ids("tea", k=1, fusion=fusion), wire.hits("tea")[1]["confidence"]] == [[second], 0.2]


@pytest.mark.parametrize("action", ["forget", "archive", "demote"])
def test_expiry_spares_a_pin(wire, ana, action):
    assert ana.call("ext/pin", memory_id=wire.remember("Tea", user_id="ana")).data["is_pinned"]
    assert wire.call("expire", policy={"type": "semantic"}, action=action)["matched_count"] == 0


@pytest.mark.parametrize("action", ["forget", "archive"])
def test_expiry_lists_what_it_could_not_end(wire, ana, action):
    held = ana.write("Tea", retention_policy="manual_review_required").id
    reply = wire.call("expire", policy={"type": "semantic"}, action=action)
    assert (reply["matched_count"], [each["memory_id"] for each in reply["left_alone"]]) == (0, [held])
    assert [hit["metadata"] for hit in wire.hits("tea")] == [{}]


def test_everything_is_audited_without_its_text_and_erased_with_its_subject(wire, admin, ana):
    memory_id = wire.remember("Keeps wombats", user_id="ana")
    assert wire.ids("wombats") == [memory_id] and ana.found("wombats") == ["Keeps wombats"]
    entries = json.dumps(admin.entries())
    assert memory_id in entries and "wombats" not in entries
    assert admin.call("ext/subject/erase", subject=ana.subject).data
    eventually(lambda: not wire.ids("wombats"))
