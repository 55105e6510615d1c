import asyncio
from collections import Counter

import pytest

from memwarden import AsyncMGPClient, MGPClient, PolicyContextBuilder
from memwarden_gateway.governance.background.consolidation import ConsolidationRounds
from memwarden_gateway.governance.tending.bulk import OneByOne
from memwarden_gateway.governance.tending.scoring import ShortTermMemory, default_score
from memwarden_gateway.settings import SettingsError

from ..support.agents import in_parallel
from ..support.servers import eventually
from .test_procedures import store

WAIT = 120


def short(agent, statement, fields=None, **marks):
    extensions = {f"memwarden:{name}": value for name, value in {"tier": "short_term", **marks}.items()}
    when = {"created_at": agent.gateway.clock.text()}
    return agent.write(statement, extensions=extensions, **when | (fields or {})).id


def consolidate(agent, **payload):
    return agent.call("ext/consolidate", **payload).data


def outcome(result):
    return result["promoted"], result["merged"], result["expired"], result["waiting_count"]


def in_tier(agent, tier):
    return {result["memory"]["memory_id"] for result in agent.call("ext/find", tier=tier).data["results"]}


@pytest.mark.parametrize(
    ("importance", "recalls", "age", "is_flagged", "expected"),
    [(0.5, 0, 0, False, 0.45), (1, 9, 0, True, 1), (0, 1, 1800, False, 0.14), (1, 0, 9000, True, 0.6)],
)
def test_the_score(importance, recalls, age, is_flagged, expected):
    facts = {"importance": importance, "recall_count": recalls, "age_seconds": age, "is_flagged": is_flagged}
    assert default_score(ShortTermMemory(memory=None, **facts)) == expected


def test_the_deserving_are_promoted_and_the_rest_wait_and_then_expire(gateway, ana, bo):
    important, flagged = short(ana, "one", importance=0.8), short(ana, "two", importance=0.6, flagged=True)
    used, always = short(ana, "walrus"), short(ana, "three", importance=0, always_promote=True)
    idle, old = short(ana, "four"), short(ana, "five", {"created_at": "2020-01-01T00:00:00Z"}, importance=1)
    pinned, lasting, bos = short(ana, "six", importance=1, pinned=True), ana.write("seven").id, short(bo, "eight")
    first = consolidate(ana)
    assert (set(first["promoted"]), *outcome(first)[1:]) == ({important, flagged, always}, [], [], 3)
    for _ in range(4):
        ana.found("walrus")
    gateway.clock.advance(WAIT)
    assert outcome(consolidate(ana)) == ([used], [], [], 2)
    gateway.clock.advance(1)
    assert outcome(consolidate(ana, promote_only=True)) == ([], [], [], 2)
    assert outcome(consolidate(ana)) == ([], [], [old, idle], 0)
    assert (in_tier(ana, "short_term"), in_tier(bo, "short_term")) == ({pinned}, {bos})
    assert in_tier(ana, "long_term") == {important, flagged, used, always, lasting}
    assert {event["target_memory_id"] for event in ana.events(action="expire")} == {old, idle}


def test_a_duplicate_of_a_long_term_memory_goes_and_is_purged_with_it(gateway, ana):
    lasting, duplicate = ana.write("numbatjuice"), short(ana, " numbatjuice\n", always_promote=True)
    assert outcome(consolidate(ana)) == ([], [duplicate], [], 0)
    assert ana.get(lasting.id).memory == lasting.memory
    assert ana.get(duplicate).memory["extensions"] == {"memwarden:superseded_by": lasting.id}
    ana.end("purge", lasting.id)
    eventually(lambda: not gateway.files_holding("numbatjuice"))


def test_of_duplicates_in_one_batch_the_one_with_the_best_prospects_is_kept(gateway, ana):
    names = []
    for statement, importance in [("a", 0), ("a", 0.9), ("a", 1), ("b", 0.1), ("b", 0.4)]:
        names.append(short(ana, statement, importance=importance))
        gateway.clock.advance(1)
    assert outcome(consolidate(ana)) == ([names[1]], [names[0], names[2], names[3]], [], 1)


@pytest.mark.parametrize(
    "difference",
    [
        {"statement": "TEA"},
        {"content": {"fact": "green"}},
        {"type": "profile"},
        {"scope": "org"},
        {"sensitivity": "restricted"},
        {"ttl_seconds": 10**9},
        {"valid_from": "2099-01-01T00:00:00Z"},
        {"retention_policy": "session_bound"},
        {"extensions": {"memwarden:tier": "short_term", "memwarden:pinned": True}},
    ],
)
def test_a_memory_that_cannot_stand_for_another_is_no_duplicate(agent, difference):
    ana = agent(session_id="s1")
    ana.write(**{"statement": "tea", **difference})
    name = short(ana, "tea", always_promote=True)
    assert outcome(consolidate(ana)) == ([name], [], [], 0)


def test_repeats_get_past_those_that_wait_or_need_a_reviewer(gateway, agent, ana):
    guarded = short(ana, "guarded", {"retention_policy": "manual_review_required"})
    gateway.clock.advance(WAIT + 1)
    for number in range(3):
        short(ana, f"waiting {number}")
    gateway.clock.advance(1)
    names = sorted(short(ana, f"due {number}", importance=1) for number in range(3))
    assert consolidate(agent(name="intern"))["left_alone_count"] == 4
    first, second = consolidate(ana, limit=2), consolidate(ana, limit=2)
    assert [(each["promoted"], each["has_more"]) for each in (first, second)] == [(names[:2], True), (names[2:], False)]
    assert [(each["memory_id"], each["reason"]) for each in second["left_alone"]] == [(guarded, "review_required")]
    assert ana.call("ext/consolidate", selection={"tier": "long_term"}).status == 400


def test_a_pin_that_comes_after_the_selection_holds(gateway, ana, monkeypatch):
    name, attempt = short(ana, "tea"), OneByOne.attempt

    async def pin_first(self, entry, work):
        await asyncio.to_thread(ana.call, "ext/pin", memory_id=name)
        return await attempt(self, entry, work)

    monkeypatch.setattr(OneByOne, "attempt", pin_first)
    gateway.clock.advance(WAIT + 1)
    assert [each["reason"] for each in consolidate(ana)["left_alone"]] == ["changed_meanwhile"]
    assert ana.state(name) == "active"


def test_gateways_that_share_a_store_settle_each_memory_once(start_gateway):
    first = start_gateway(consolidate_every="never")
    second, ana = start_gateway(first.data_dir, consolidate_every="never"), first.agent()
    marks = {"memwarden:tier": "short_term", "memwarden:always_promote": True}
    ana.write_many([ana.memory(f"fact {number % 60}", extensions=marks) for number in range(120)])
    in_parallel(
        lambda each: each.run(ConsolidationRounds(each.gateway.services, asyncio.Event()).run()), [first, second]
    )
    assert len(in_tier(ana, "short_term")) == 0
    assert Counter(event["action"] for event in first.admin().events()) >= Counter(update=60, delete=60)
    assert first.sql("SELECT state, version, count(*) FROM catalog GROUP BY 1, 2 ORDER BY 1") == [
        ("active", 2, 60),
        ("deleted", 1, 60),
    ]


def by_statement(item):
    statement = item.memory.content.pop("statement")
    return {"keep": 7, "nan": float("nan"), "text": "1"}[statement]


def test_the_background_serves_every_tenant_with_the_operators_scorer(start_gateway):
    gateway = start_gateway(consolidate_scorer=f"{__name__}:by_statement")
    agents = [gateway.agent(tenant=tenant, session_id="s1") for tenant in ("acme", "globex")]
    kept = [short(each, "keep", {"retention_policy": "session_bound"}, importance=0) for each in agents]
    ana = agents[0]
    failed = [short(ana, statement, importance=1) for statement in ("nan", "text", "raises")]
    spared = {short(ana, "pin", pinned=True), short(ana, "guard", {"retention_policy": "manual_review_required"})}
    gateway.clock.advance(WAIT + 1)
    eventually(lambda: [in_tier(each, "long_term") for each in agents] == [{name} for name in kept])
    assert (in_tier(ana, "short_term"), ana.found("keep")) == (spared, ["keep"])
    events = [each for each in gateway.admin().entries() if each["operation"] == "consolidation"]
    assert Counter(each["event"]["action"] for each in events) == {"update": 1, "expire": len(failed)}
    impostor = gateway.agent(acting_for_subject={"kind": "custom", "id": "memwarden-consolidation"})
    assert impostor.events() == []


@pytest.mark.parametrize("path", ["no_such_module:score", "math:pi", "asyncio:sleep"])
def test_a_scorer_that_cannot_work_stops_the_start(start_gateway, path):
    with pytest.raises(SettingsError, match=f"--consolidate-scorer {path}"):
        start_gateway(consolidate_scorer=path)


def test_the_clients(gateway, ana, tenant):
    context = PolicyContextBuilder("assistant", subject_id="ana", tenant_id=tenant).build
    fleeting, twin, machine = short(ana, "tea", importance=1), ana.write("chai", confidence=0.1).id, store(ana).id
    with MGPClient(gateway.url) as client:
        assert client.consolidate_memories(context("update")).data.promoted == [fleeting]
        assert client.expire_matching(context("expire"), {"confidence_below": 0.2}, dry_run=True).data.memory_ids == [
            twin
        ]
        assert client.merge_memories(context("update"), fleeting, (twin,)).data.merged_ids == [twin]
        assert client.step_procedure(context("update"), machine, "pay", if_state="cart").data.state == "paid"
        assert client.replay_procedure(context("read"), machine, ("pay", "ship")).data.state == "shipped"

    async def pin_and_find():
        async with AsyncMGPClient(gateway.url) as client:
            await client.pin_memory(context("update"), fleeting)
            return (await client.find_memories(context("search"), "tea")).data.results

    assert [(each.memory_id, each.is_pinned) for each in asyncio.run(pin_and_find())] == [(fleeting, True)]
