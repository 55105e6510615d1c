import pytest

from ..support.agents import in_parallel
from ..support.servers import eventually
from .test_procedures import store

TEAM = {"scope": "shared_team"}


def merge(agent, canonical, *duplicates, request_id=None, **more):
    return agent.call("ext/merge", request_id, canonical_id=canonical, duplicate_ids=duplicates, **more)


def test_the_canonical_stays_as_it_is_and_the_others_are_deleted_in_its_favour(ana):
    kept, losers = ana.write("likes tea"), [ana.write(f"likes tea {n}").id for n in range(2)]
    result = {"memory_id": kept.id, "merged_ids": losers}
    for _ in range(2):
        assert merge(ana, kept.id, *losers, losers[0], request_id="once", reason="same").data == result
    assert ana.get(kept.id).memory == kept.memory
    assert ana.found("tea") == ["likes tea"]
    for loser in losers:
        assert (ana.state(loser), ana.get(loser).memory["extensions"]) == (
            "deleted",
            {"memwarden:superseded_by": kept.id},
        )
    links = ana.call("ext/lineage", memory_id=kept.id).data["links"]
    assert {(link["relation"], link["target_memory_id"]) for link in links} == {("supersedes", each) for each in losers}
    assert [event["target_memory_id"] for event in ana.events(action="delete")] == losers
    assert merge(ana, kept.id, *losers).refusal == (409, "memory_deleted")


def test_a_purge_of_the_survivor_leaves_no_copy_of_its_words(gateway, ana):
    kept, copy, other = (ana.write(text).id for text in ("numbatjuice", "numbatjuice", "something else"))
    merge(ana, kept, copy, other)
    ana.end("purge", kept)
    assert (ana.get(copy).status, ana.state(other)) == (404, "deleted")
    eventually(lambda: not gateway.files_holding("numbatjuice"))


def test_the_most_confident_survives_and_the_older_wins_a_tie(ana):
    low, newer, unstated = ana.write(confidence=0.2).id, ana.write(confidence=0.9).id, ana.write().id
    older = ana.write(confidence=0.9, created_at="2029-01-01T00:00:00Z").id
    merged = merge(ana, low, newer, older, unstated, strategy="keep_highest_confidence")
    assert merged.data == {"memory_id": older, "merged_ids": [low, newer, unstated]}


def test_joined_content_is_purged_with_any_of_its_sources(gateway, ana):
    kept = ana.write("tea", confidence=0.3, extensions={"x:metadata": {"a": 1, "b": 1}, "x:id": "kept"}).id
    later = {"created_at": "2030-01-02T00:00:00Z", "extensions": {"x:metadata": {"b": 2}, "x:id": "lost"}}
    loser, same = ana.write("quokkajuice", confidence=0.8, evidence_refs=["e"], **later).id, ana.write("tea").id
    merge(ana, kept, loser, same, strategy="merge_content")
    joined = ana.get(kept).memory
    assert (joined["content"], joined["confidence"]) == ({"statement": "tea\nquokkajuice"}, 0.8)
    assert (joined["derived_from"], joined["evidence_refs"]) == ([loser, same], ["e"])
    assert joined["extensions"] == {"x:metadata": {"a": 1, "b": 2}, "x:id": "kept"}
    ana.end("purge", loser)
    assert ana.get(kept).status == 404
    eventually(lambda: not gateway.files_holding("quokkajuice"))


@pytest.mark.parametrize("strategy", ["keep_canonical", "keep_highest_confidence", "merge_content"])
def test_the_survivor_takes_the_highest_label(ana, strategy):
    kept, secret = ana.write(confidence=1).id, ana.write("walrus", sensitivity="restricted").id
    assert "walrus" not in merge(ana, kept, secret, strategy=strategy).text
    assert ana.get(kept).data["return_mode"] == "metadata_only"


@pytest.mark.parametrize("strategy", ["keep_canonical", "merge_content"])
def test_the_survivor_is_pinned_or_long_term_if_any_was(ana, strategy):
    short = {"memwarden:tier": "short_term", "x:own": 1}
    for losers, expected in [
        (short, short),
        (short | {"memwarden:pinned": True}, short | {"memwarden:pinned": True}),
        ({}, short | {"memwarden:tier": "long_term"}),
    ]:
        kept = ana.write(extensions=short).id
        assert merge(ana, kept, ana.write(extensions=losers).id, strategy=strategy).status == 200
        assert ana.get(kept).memory["extensions"] == expected


def test_a_refused_merge_changes_nothing(agent, ana, bo, admin):
    kept, fine, shared, joined = ana.write().id, ana.write().id, ana.write(**TEAM).id, {"strategy": "merge_content"}
    in_session = agent(session_id="s1")
    bound = in_session.write(retention_policy="session_bound").id
    guarded, profile = ana.write(retention_policy="manual_review_required").id, ana.write(type="profile").id
    bos, machine, huge = bo.write().id, store(ana).id, [ana.write(letter * 600_000).id for letter in "ab"]
    before = admin.exported()
    for reply, refusal in [
        (merge(ana, kept, fine, kept), (400, "invalid_field")),
        (merge(ana, kept, fine, "nothing"), (404, "not_found")),
        (merge(ana, kept, fine, bound), (404, "not_found")),
        (merge(ana, kept, fine, bos), (403, "other_subject")),
        (merge(admin, kept, fine, bos), (409, "other_subject")),
        (merge(ana, shared, fine), (409, "private_into_shared")),
        (merge(ana, kept, fine, guarded), (409, "review_required")),
        (merge(agent(name="intern"), kept, fine), (403, "review_required")),
        (merge(agent(name="editor"), kept, fine), (403, "policy_denied")),
        (merge(in_session, kept, fine, bound, **joined), (409, "other_binding")),
        (merge(agent(name="outsider"), kept, fine, profile, **joined), (409, "would_reveal")),
        (merge(ana, kept, fine, machine, **joined), (409, "is_a_procedure")),
        (merge(ana, *huge, **joined), (400, "over_limit")),
    ]:
        assert reply.refusal == refusal
    assert admin.exported() == before


def test_a_merge_keeps_to_the_limits_of_a_request(start_gateway):
    ana = start_gateway(max_body_bytes=5000, max_batch_items=2).agent()
    large = [ana.write(letter * 3000).id for letter in "ab"]
    assert merge(ana, *large).error["details"]["setting"] == "max_body_bytes"
    citing = ana.write(derived_from=large).id
    refused = merge(ana, citing, ana.write().id, strategy="merge_content")
    assert refused.error["details"]["setting"] == "max_batch_items"


def test_a_legal_hold_lets_a_loser_be_hidden_but_not_purged(ana, admin):
    kept, held = ana.write("one").id, ana.write("two").id
    admin.call("ext/hold/place", memory_id=held, reason="a case")
    assert merge(ana, kept, held, strategy="merge_content").status == 200
    assert ana.end("purge", held).refusal == (409, "legal_hold")


def test_opposite_merges_leave_one_survivor(ana):
    for _ in range(5):
        pair = [ana.write().id, ana.write().id]
        replies = in_parallel(lambda ids: merge(ana, *ids), [pair, pair[::-1]])
        assert sorted(reply.status for reply in replies) == [200, 409]
        assert sorted(map(ana.state, pair)) == ["active", "deleted"]
