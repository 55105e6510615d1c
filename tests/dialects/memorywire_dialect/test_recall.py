import json

import pytest

from .wire import DAY, MACHINE, Wire


def test_each_type_keeps_its_name_and_details(wire, ana):
    details = {
        "semantic": {},
        "episodic": {"event_time": 5, "location": "Oslo", "participants": ["Bo"]},
        "emotional": {"sentiment": "mixed", "valence": -0.5, "arousal": 1, "emotion": "awe", "target": "sea"},
        "procedural": {},
    }
    ids = {
        name: wire.remember(
            json.dumps(MACHINE) if name == "procedural" else "A flight", type=name, user_id="ana", **more
        )
        for name, more in details.items()
    }
    for name, more in details.items():
        (hit,) = wire.hits("flight", types=[name])
        assert hit.items() >= {"id": ids[name], "type": name, "user_id": "ana", **more}.items()
        assert wire.ids("flight", filter={"type": name}) == [ids[name]]
    assert {*wire.ids("flight", types=["semantic", "emotional"])} == {ids["semantic"], ids["emotional"]}
    assert wire.ids("flight", types=["semantic"], filter={"type": "episodic"}) == []
    stored = [ana.get(memory_id).memory["type"] for memory_id in ids.values()]
    assert stored == ["semantic_fact", "episodic_event", "episodic_event", "procedural_rule"]


def test_filters_are_equalities_applied_before_the_limit(wire, ana):
    ana.write_many([ana.memory("Tea tea") for _ in range(30)])
    facts = {"user_id": "bo", "source": "web_page", "confidence": 0.5}
    wanted = wire.remember("A long note that has tea in it", metadata={"crm": {"vip": True}, "n": 1}, **facts)
    for equalities in ({"crm.vip": True}, {"n": 1.0, "agent_id": "assistant"}, *({k: v} for k, v in facts.items())):
        assert wire.ids("tea", k=1, filter=equalities) == [wanted]
    for equalities in ({"crm.vip": 1}, {"n": 1, "user_id": "ana"}, {"agent_id": "other"}, {"type": ["semantic"]}):
        assert wire.ids("tea", filter=equalities) == []
    assert wanted not in wire.ids("tea", k=99, filter={"n": None})


def test_rrf_counts_rank_from_zero_and_the_others_give_the_gateways_score(wire, ana):
    for text in ("Tea", "Tea with some lemon"):
        wire.remember(text, user_id="ana")
    assert [*wire.scores("tea").values()] == [1 / 60, 1 / 61]
    raw = {result["memory"]["memory_id"]: result["score"] for result in ana.results("tea")}
    for fusion in ("max", "weighted"):
        assert wire.call("recall", query="tea", fusion=fusion)["fusion_used"] == fusion
        assert wire.scores("tea", fusion=fusion, user_id="ana") == raw


def test_recall_honours_expires_at(wire, gateway, ana):
    now = gateway.clock.now // 1000
    memory_id = wire.remember("Gate 4", expires_at=now + 1500, user_id="ana")
    wire.remember("Gate 9", expires_at=now - 1)
    gateway.clock.now = (now + 1499) * 1000
    assert [(hit["id"], hit["created_at"]) for hit in wire.hits("gate")] == [(memory_id, now + 1)]
    gateway.clock.advance(0.001)
    assert wire.ids("gate") == []
    gateway.clock.advance(1)
    assert ana.state(memory_id) == "expired"


def test_agents_and_tenants_are_kept_apart(wire, gateway, tenant):
    memory_id = wire.remember("Likes tea", user_id="ana")
    for other in (Wire(gateway, tenant, "other"), Wire(gateway, f"not-{tenant}")):
        assert other.ids("tea") == other.ids("tea", user_id="ana") == []
        assert other.call("forget", ids=[memory_id], user_id="ana", hard_delete=True)["forgotten_ids"] == []
    assert wire.ids("tea") == [memory_id]


def test_a_key_for_one_user_reaches_only_that_user(wire, gateway, tenant):
    own, bos = wire.remember("Green tea", user_id="ana"), wire.remember("Black tea", user_id="bo")
    bound = Wire(gateway, tenant, key=gateway.key("agent", tenant=tenant, subject="ana"))
    assert bound.ids("tea") == bound.ids("tea", user_id="ana") == [own]
    admin = gateway.admin(tenant=tenant)
    for operation, fields in GOOD.items():
        assert bound.refusal(operation, **fields, user_id="bo")[0] == 403
    assert json.dumps(admin.entries()).count('"subject_mismatch"') == len(GOOD)
    assert bound.call("forget", ids=[bos], hard_delete=True)["forgotten_ids"] == []
    assert bound.call("expire", policy={"type": "semantic"})["matched_count"] == 1
    assert wire.ids("tea") == [bos]


def test_what_mgp_wrote_appears_and_a_redacted_view_says_so(wire, gateway, tenant):
    crm = gateway.agent("ana", tenant=tenant, name="crm")
    liked = crm.write("Ana prefers tea", type="preference", extensions={"memorywire:metadata": 7}).id
    hidden = crm.write("Ana sells tea", sensitivity="confidential", extensions={"memorywire:metadata": {"a": 1}}).id
    crm.write("Tea checkpoint", type="checkpoint_pointer")
    hits = {hit["id"]: hit for hit in wire.hits("tea", user_id="ana")}
    assert {
        name: (hit["type"], hit["content"], hit.get("redacted"), hit["metadata"]) for name, hit in hits.items()
    } == {
        liked: ("semantic", "Ana prefers tea", None, {}),
        hidden: ("semantic", "***", "masked", {}),
    }
    assert wire.ids("tea", user_id="ana", filter={"a": 1}) == []
    assert wire.ids("tea") == []


def boosts(wire, hops, **fields):
    plain = wire.scores("tea", k=20)
    return {hit["id"]: round(hit["score"] / plain[hit["id"]], 4) for hit in wire.hits("tea", hops=hops, k=20, **fields)}


def test_links_boost_neighbouring_hits_once_for_each_anchor_and_add_none(wire, ana):
    first, lone = ana.write("Tea one").id, ana.write("Tea alone").id
    second = ana.write("Tea two", derived_from=[first]).id
    bridge = ana.write("Coffee", extensions={"graph:target_memory_id": second}).id
    third = ana.write("Tea three", derived_from=[bridge]).id
    assert boosts(wire, 1) == {first: 1.05, second: 1.05, third: 1, lone: 1}
    assert boosts(wire, 2) == boosts(wire, 3) == {first: 1.05, second: 1.085, third: 1.0333, lone: 1}
    supporting = {hit["id"]: {*hit.get("supporting", ())} for hit in wire.hits("tea", hops=2)}
    assert supporting == {first: {second}, second: {first, third}, third: {second}, lone: set()}
    ana.end("delete", bridge)
    assert boosts(wire, 2)[third] == 1


def test_a_relationship_joins_its_entities_unless_it_is_hidden(wire, ana):
    person = wire.remember("ZOË drinks tea", user_id="ana")
    firm = wire.remember("They sell tea", user_id="ana", metadata={"entity_name": "Acme"})
    ends = {"subject_entity": "Zoe", "relation": "works_at", "object_entity": "Acme"}
    joining = ana.write("She works there", type="relationship", content=ends).id
    assert [boosts(wire, 1), boosts(wire, 2)] == [{person: 1, firm: 1}, {person: 1.0333, firm: 1.0333}]
    ana.patch(joining, sensitivity="confidential")
    assert boosts(wire, 2) == {person: 1, firm: 1}


def test_a_boost_lifts_a_hit_from_beyond_k(wire):
    best = wire.remember("Tea")
    pair = [wire.remember(text, metadata={"entity_name": "Acme"}) for text in ("Tea shop", "Tea shop in town")]
    assert [wire.ids("tea", k=1), wire.ids("tea", k=1, hops=1)] == [[best], pair[:1]]


def test_null_is_absent_and_unknown_fields_are_tolerated(wire):
    nulls = dict.fromkeys(("user_id", "metadata", "confidence", "source", "expires_at", "approval_required"))
    wire.remember("Tea", colour="green", **nulls)
    (hit,) = wire.hits("tea", **dict.fromkeys(("k", "types", "hops", "fusion", "filter")), fresher_than_days=DAY, x=1)
    assert (hit["confidence"], hit["source"], "user_id" in hit) == (1, "unknown", False)


GOOD = {
    "remember": {"type": "semantic", "content": "Tea"},
    "recall": {"query": "tea"},
    "forget": {"ids": ["mem_1"]},
    "merge": {"canonical": "a", "duplicates": ["b"]},
    "expire": {"policy": {"type": "semantic"}},
}
BAD = {
    "remember": {"agent_id": "a" * 257, "type": "dream", "content": "", "confidence": 1.1, "valence": -2},
    "recall": {"agent_id": None, "query": "", "k": 1001, "hops": 4, "fusion": "mean", "fresher_than_days": -1},
    "forget": {"user_id": "", "ids": [""], "hard_delete": "no", "filter": {"topic": None}},
    "merge": {"canonical": "", "duplicates": [], "strategy": "newest"},
    "expire": {"policy": {"type": "semantic", "older_than": 9}, "action": "burn"},
}


@pytest.mark.parametrize(("operation", "field"), [(operation, field) for operation in BAD for field in BAD[operation]])
def test_a_bad_field_is_named(wire, operation, field):
    status, message = wire.refusal(operation, **{**GOOD[operation], field: BAD[operation][field]})
    assert status == 400 and field in message


@pytest.mark.parametrize("fields", [{"content": "a\0"}, {"content": "\ud800"}, {"metadata": {"x": float("nan")}}])
def test_what_no_store_could_keep_is_refused(wire, fields):
    assert wire.refusal("remember", **{**GOOD["remember"], **fields})[0] == 400


def test_events_from_one_source_are_found_apart_and_by_that_source(wire):
    _, tea, _ = (
        wire.remember(text, type="episodic", source="feed") for text in ("Dentist", "Bought tea", "Called mum")
    )
    unsourced = wire.remember("Spilt tea", type="episodic", source=None)
    wire.remember("Sold tea", type="episodic", source="feed 2")
    (hit,) = wire.hits("tea", types=["episodic"], filter={"source": "feed"})
    assert (hit["id"], hit["source"], len(wire.ids("tea"))) == (tea, "feed", 3)
    assert [wire.ids("tea", filter={"source": each}) for each in (None, "fee", 7)] == [[unsourced], [], []]


def test_a_damaged_record_makes_a_reply_partial(wire, gateway):
    damaged = wire.remember("Green tea")
    gateway.sql("UPDATE content_records SET body = substr(body, 1, 40) WHERE memory_id = ?", damaged)
    assert wire.refusal("recall", query="tea")[0] == 502
    wire.remember("Black tea")
    assert [damaged in hit["partial"][0] for hit in wire.hits("tea")] == [True]
    assert damaged in wire.call("forget", filter={"type": "semantic"})["stores"][0]["error"]
