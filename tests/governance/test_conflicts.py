"""Two values for one key, under each conflict mode."""

import pytest

from ..support.adapters import each_ledger, every_adapter
from ..support.agents import in_parallel

pytestmark = each_ledger

HOME = {"strategy": "create", "conflict_key": "home"}


@pytest.fixture
def ana_under(start_gateway, adapter):
    return lambda mode: start_gateway(adapter=adapter, conflict_mode=mode).agent()


@every_adapter
def test_a_correction_supersedes_only_its_own_slot(ana, bo):
    porto = ana.propose("Ana lives in Porto", HOME).id
    ana.propose("Ana's brother lives in Porto")
    bo.propose("Bo lives in Rome", HOME)
    oslo = ana.propose("Ana lives in Oslo", HOME, candidate_kind="correction").id

    assert sorted(ana.found("lives")) == ["Ana lives in Oslo", "Ana's brother lives in Porto"]
    assert bo.found("lives") == ["Bo lives in Rome"]
    assert "Ana lives in Porto" in ana.found_with_expired("Porto")
    assert ana.get(porto).memory["extensions"] == {"memwarden:superseded_by": oslo}
    (entry,) = ana.entries(target_memory_id=porto, action="expire")
    assert entry["links"] == [{"source_memory_id": oslo, "relation": "supersedes", "target_memory_id": porto}]
    assert ana.events(target_memory_id=oslo)[0]["lineage_refs"] == [porto]


@pytest.mark.parametrize(("kind", "prefix"), [("semantic_fact", "fact"), ("preference", "preference")])
def test_content_keys_are_slots_and_equal_values_do_not_conflict(ana, kind, prefix):
    def say(statement, value):
        return ana.write(statement, type=kind, content={f"{prefix}_key": "drink", f"{prefix}_value": value})

    say("drinks tea", "tea")
    say("drinks tea daily", "Tea")
    assert len(ana.found("drinks")) == 2
    say("drinks coffee", "coffee")
    assert ana.found("drinks") == ["drinks coffee"]


def test_older_news_arriving_late_goes_straight_to_history(ana):
    ana.write("lives in Oslo", HOME)
    assert ana.write("lives in Porto", HOME, created_at="2020-01-01T00:00:00Z").data["resolution"] == "superseded"
    assert (ana.found("lives"), len(ana.found_with_expired("lives"))) == (["lives in Oslo"], 2)


def test_a_future_date_does_not_make_a_memory_unbeatable(ana):
    ana.write("lives in Porto", HOME, created_at="2999-01-01T00:00:00Z")
    ana.write("lives in Oslo", HOME)
    assert ana.found("lives") == ["lives in Oslo"]


@every_adapter
def test_parallel_corrections_leave_one_value(ana):
    in_parallel(lambda n: ana.propose(f"lives in town{n}", HOME).id, range(15))
    assert len(ana.found("lives")) == 1


def test_a_patch_into_a_taken_slot_is_settled_too(ana):
    ana.write("lives in Porto", content={"fact_key": "home"})
    ana.patch(ana.write("lives in Oslo").id, content={"fact_key": "home"})
    assert ana.found("lives") == ["lives in Oslo"]


def test_a_session_bound_value_does_not_displace_a_lasting_one(gateway, ana):
    ana.write("lives in Porto", HOME)
    gateway.agent(session_id="role-play").write("lives on Mars", HOME, retention_policy="session_bound")
    assert ana.found("lives") == ["lives in Porto"]


def test_source_priority(ana_under):
    ana = ana_under("source_priority")
    ana.write("lives in Porto", {**HOME, "source_priority": 5})
    assert ana.write("lives in Rome", HOME).data["resolution"] == "superseded"
    assert ana.found("lives") == ["lives in Porto"]
    ana.write("lives in Oslo", {**HOME, "source_priority": 6}, created_at="2020-01-01T00:00:00Z")
    assert ana.found("lives") == ["lives in Oslo"]


def test_confidence_weighted(ana_under):
    ana = ana_under("confidence_weighted")
    ana.write("lives in Porto", HOME, confidence=0.8)
    ana.write("lives in Rome", HOME, confidence=0.3)
    assert ana.found("lives") == ["lives in Porto"]
    ana.write("lives in Oslo", HOME, confidence=0.9)
    assert ana.found("lives") == ["lives in Oslo"]


def test_coexist_with_validity_window(ana_under):
    ana = ana_under("coexist_with_validity_window")
    clock = ana.gateway.clock
    porto = ana.write("lives in Porto", HOME).id
    ana.write("lives in Oslo", HOME, valid_from=clock.text(100))
    assert ana.write("lives in Rome", HOME).refusal == (409, "conflicts_with")
    assert (ana.found("lives"), ana.get(porto).memory["valid_to"]) == (["lives in Porto"], clock.text(100))
    clock.advance(100)
    assert (ana.found("lives"), ana.state(porto)) == (["lives in Oslo"], "active")


def test_manual_review_required(ana_under):
    ana = ana_under("manual_review_required")
    porto = ana.write("lives in Porto", HOME).id
    refused = ana.write("lives in Oslo", HOME, memory_id="oslo")
    assert (refused.refusal, refused.error["details"]["memory_id"]) == ((409, "conflicts_with"), porto)
    assert ana.found_with_expired("lives") == ["lives in Porto"]
    assert [link["relation"] for link in ana.entries(target_memory_id="oslo")[0]["links"]] == ["conflicts_with"]


def test_a_value_that_does_not_hold_now_leaves_the_current_one_standing(gateway, ana):
    ana.write("lives in Porto", HOME)
    ana.write("lives in Rome", HOME, valid_from="2010-01-01T00:00:00Z", valid_to="2012-01-01T00:00:00Z")
    ana.write("lives on Mars", HOME, valid_from="9999-12-31T23:59:59-01:00")
    ana.write("lives in Oslo", HOME, valid_from=gateway.clock.text(100))
    assert ana.found("lives") == ["lives in Porto"]
    gateway.clock.advance(100)
    assert ana.found("lives") == ["lives in Oslo"]


def test_a_newcomer_holds_until_a_stronger_rival_begins(ana_under):
    ana = ana_under("confidence_weighted")
    clock = ana.gateway.clock
    ana.write("lives in Rome", HOME, confidence=0.2)
    ana.write("lives in Oslo", HOME, confidence=0.9, valid_from=clock.text(100))
    porto = ana.write("lives in Porto", HOME, confidence=0.5)
    assert (porto.data["resolution"], porto.memory["valid_to"]) == ("superseded", clock.text(100))
    assert ana.found("lives") == ["lives in Porto"]
    clock.advance(100)
    assert (ana.found("lives"), ana.state(porto.id)) == (["lives in Oslo"], "active")
