import pytest

DOUBTFUL = {"confidence_below": 0.5}


def pin(agent, memory_id, request_id=None, **more):
    return agent.call("ext/pin", request_id, memory_id=memory_id, **more)


def pinned(agent):
    return [result["memory"]["memory_id"] for result in agent.call("ext/find", is_pinned=True).data["results"]]


def expire(agent, selection=DOUBTFUL, request_id=None, **more):
    return agent.call("ext/expire/matching", request_id, selection=selection, **more)


def write_doubtful(agent, prefix, count, **fields):
    return agent.write_many([agent.memory(memory_id=f"{prefix}:{n}", confidence=0.1, **fields) for n in range(count)])


def test_a_pin_is_one_update_however_often_it_is_asked_for(ana, bo):
    name = ana.write().id
    assert pin(ana, name, "first").data == pin(ana, name, "second").data == {"memory_id": name, "is_pinned": True}
    assert (pinned(ana), len(ana.call("ext/history", memory_id=name).data["versions"])) == ([name], 2)
    assert pin(bo, name, is_pinned=False).refusal == (403, "other_subject")
    assert pin(ana, name, is_pinned=False).data["is_pinned"] is False
    assert pin(ana, name, "first").status == pin(ana, name, "second").status == 200
    assert pinned(ana) == []


def test_a_pin_can_wait_for_a_reviewer(agent, ana, admin):
    name = ana.write().id
    review_id = pin(agent(name="intern"), name).error["details"]["review_id"]
    assert pinned(ana) == []
    admin.call("ext/review/approve", review_id=review_id)
    assert pinned(ana) == [name]


def test_a_pin_shields_from_a_rule_and_from_nothing_that_names_the_memory(gateway, ana, admin):
    names = lapsing, expired, purged, erased = write_doubtful(ana, "m", 4, created_at=gateway.clock.text())
    ana.patch(lapsing, ttl_seconds=5)
    for name in names:
        pin(ana, name)
    assert expire(ana).data["memory_ids"] == []
    gateway.clock.advance(5)
    ana.end("expire", expired)
    ana.end("purge", purged)
    assert (ana.state(lapsing), ana.state(expired), pinned(ana)) == ("expired", "expired", [erased])
    admin.call("ext/subject/erase", subject=ana.subject)
    assert ana.get(erased).status == 404


@pytest.mark.parametrize(
    "selection",
    [
        {},
        {"across": "own_writes", "states": ["active"], "is_pinned": False},
        {"where": []},
        {"where_any": [[{"path": ["version"], "operator": "eq", "value": 9}], []]},
        DOUBTFUL | {"is_pinned": True},
        DOUBTFUL | {"states": ["revoked"]},
    ],
)
def test_a_selection_needs_a_rule_for_live_unpinned_memories(ana, selection):
    (name,) = write_doubtful(ana, "m", 1)
    assert expire(ana, selection).error["details"]["field"].startswith("payload.selection")
    assert ana.state(name) == "active"


def test_an_empty_list_of_ids_expires_nothing(ana):
    write_doubtful(ana, "m", 1)
    assert expire(ana, {"memory_ids": []}).data["memory_ids"] == expire(ana, {"types": []}).data["memory_ids"] == []


def test_each_expiry_has_its_own_event_and_a_dry_run_has_none(ana, bo):
    names, sure, (bos,) = write_doubtful(ana, "m", 3), ana.write(confidence=0.5).id, write_doubtful(bo, "b", 1)
    dry = expire(ana, request_id="dry", dry_run=True).data
    assert (len(ana.events(request_id="dry")), ana.state(names[0])) == (1, "active")
    assert expire(ana, request_id="real", reason="doubtful").data == dry
    assert dry == {"memory_ids": names, "left_alone": [], "left_alone_count": 0, "has_more": False}
    assert sorted(event["target_memory_id"] for event in ana.events(request_id="real")) == ["__expire__", *names]
    assert [*map(ana.state, [*names, sure]), bo.state(bos)] == ["expired"] * 3 + ["active"] * 2


def test_repeats_get_past_those_left_alone_and_a_dry_run_has_pages(ana):
    guarded = write_doubtful(ana, "a", 5, retention_policy="manual_review_required")
    names = write_doubtful(ana, "b", 5)
    pages = list(ana.pages("ext/expire/matching", selection=DOUBTFUL, dry_run=True, limit=2))
    assert [page["memory_ids"] for page in pages] == [names[:2], names[2:4], names[4:]]
    assert expire(ana, pagination_token=pages[0]["next_token"]).status == 400
    for page in pages:
        real = expire(ana, limit=2).data
        assert (real["memory_ids"], real["has_more"]) == (page["memory_ids"], page["has_more"])
        assert sorted((each["memory_id"], each["reason"]) for each in real["left_alone"]) == [
            (name, "review_required") for name in guarded
        ]


def test_across_subjects_an_agent_expires_only_what_it_wrote_and_may_change(agent, ana, bo, admin):
    (own,), other = write_doubtful(bo, "own", 1), agent("bo", name="other")
    (private,), (shared,) = write_doubtful(other, "private", 1), write_doubtful(other, "shared", 1, scope="org")
    assert expire(ana, DOUBTFUL | {"across": "tenant"}).refusal == (403, "role_required")
    result = expire(ana, DOUBTFUL | {"across": "own_writes"}).data
    assert result["memory_ids"] == [own]
    assert [(each["memory_id"], each["reason"]) for each in result["left_alone"]] == [
        (shared, "not_subject_or_creator")
    ]
    assert [event["target_memory_id"] for event in bo.events(action="expire")] == [own]
    assert expire(admin, DOUBTFUL | {"across": "tenant"}).data["memory_ids"] == [private, shared]
