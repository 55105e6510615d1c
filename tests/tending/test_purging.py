import json

import pytest

from memwarden import MGPClient, PolicyContextBuilder

SAYS_TEA = [{"path": ["consumable_text"], "operator": "contains", "value": "tea"}]


def purge(caller, ids, **selection):
    return caller.call("ext/purge/withdrawn", selection={"memory_ids": ids, "where": SAYS_TEA, **selection})


def withdrawn(caller, statement, ending="delete", **fields):
    memory_id = caller.write(statement, **fields).id
    assert caller.end(ending, memory_id).status == 200
    return memory_id


def test_only_what_is_withdrawn_passes_and_is_in_reach_is_purged(ana, bo, admin, agent):
    passing = {withdrawn(ana, "green tea"), withdrawn(ana, "red tea", "revoke")}
    active, failing, bos = ana.write("black tea").id, withdrawn(ana, "coffee"), withdrawn(bo, "white tea")
    reply = purge(ana, ids := [*passing, active, failing, bos]).data
    assert ({*reply["memory_ids"]}, reply["left_alone"]) == (passing, [])
    assert {ana.get(each).status for each in passing} == {404}
    assert [ana.state(active), ana.state(failing), bo.state(bos)] == ["active", "deleted", "deleted"]
    assert "coffee" in json.dumps(admin.call("ext/find", memory_ids=[failing], states=["deleted"]).data)
    log = json.dumps(admin.entries())
    assert all(each in log for each in passing) and "tea" not in log.replace("shared_team", "")
    assert purge(agent("ana", name="other"), ids, across="own_writes").data["memory_ids"] == []
    assert purge(ana, ids, across="own_writes").data["memory_ids"] == [bos]


def test_what_cannot_be_purged_or_read_gives_nothing_away(ana, bo, admin):
    texts = ("tea", "coffee")
    hidden = [withdrawn(ana, text, sensitivity="confidential") for text in texts]
    held = [withdrawn(bo, text) for text in texts]
    assert admin.call("ext/hold/place", subject=bo.subject, reason="A dispute").status == 200
    reply = purge(ana, hidden + held, across="own_writes").data
    reasons = {each["memory_id"]: each["reason"] for each in reply["left_alone"]}
    assert (reply["memory_ids"], reasons) == ([], dict.fromkeys(hidden, "redacted") | dict.fromkeys(held, "legal_hold"))


@pytest.mark.parametrize("selection", [{"where": SAYS_TEA}, {"memory_ids": ["a"], "states": ["active"]}])
def test_it_needs_ids_and_takes_no_other_state(ana, selection):
    assert ana.call("ext/purge/withdrawn", selection=selection).status == 400


def test_the_sdk_purges_and_then_finds_what_was_purged(gateway, tenant, ana):
    ids, context = [withdrawn(ana, "tea")], PolicyContextBuilder("assistant", subject_id="ana", tenant_id=tenant).build
    with MGPClient(gateway.url, verify=False) as client:
        assert client.purge_withdrawn(context("purge"), {"memory_ids": ids}).data.memory_ids == ids
        assert client.find_memories(context("search"), {"memory_ids": ids, "with_purged": True}).data.purged_ids == ids
