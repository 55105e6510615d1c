"""Matching, filters and paging."""

import math

import pytest

from ..support.agents import user

TEXTS = [
    "我对花生过敏",
    "我的生日是五月",
    "Café in der Hauptstraße",
    "allergic to peanuts",
    "猫が好きです",
    "ฉันแพ้ถั่วลิสง",
    "나는 땅콩을 싫어해",
    "मुझे मूंगफली पसंद है",
    "Живёт в Москве",
    "Søren’s Łódź office",
    "ticket order-4471-b is late",
    "b: 4471 people order soup",
    "uses the draft_reply tool",
    "reply to the draft",
    "writes C++ daily",
    "takes vitamin C",
    "Fan of The Who",
    "loves 🍕",
    "Will moved to the US",
    "brother and sister",
]


def test_queries_find_exactly_their_memories(ana):
    ana.write_many([ana.memory(text) for text in TEXTS])
    expected = {
        "花生过敏吗": ["我对花生过敏"],
        "cafe HAUPTSTRASSE": ["Café in der Hauptstraße"],
        "ＣＡＦＥ\u0301": ["Café in der Hauptstraße"],
        "What are the peanut allergies?": ["allergic to peanuts"],
        "我的猫呢": ["猫が好きです", "我的生日是五月"],
        "ถั่วลิสง": ["ฉันแพ้ถั่วลิสง"],
        "땅콩": ["나는 땅콩을 싫어해"],
        "मूंगफली": ["मुझे मूंगफली पसंद है"],
        "ЖИВЕТ": ["Живёт в Москве"],
        "soren lodz": ["Søren’s Łódź office"],
        "order-4471-b": ["ticket order-4471-b is late"],
        "order-4471": ["ticket order-4471-b is late"],
        "order": ["ticket order-4471-b is late", "b: 4471 people order soup"],
        "draft_reply": ["uses the draft_reply tool"],
        "c++": ["writes C++ daily"],
        "who": ["Fan of The Who"],
        "🍕": ["loves 🍕"],
        "Tell me about Will": ["Will moved to the US"],
        "US visa": ["Will moved to the US"],
        "sister...brother/cousin": ["brother and sister"],
        "statement": [],
        "": [],
        ' "*" % OR (': [],
    }
    assert {query: sorted(ana.found(query)) for query in expected} == {q: sorted(t) for q, t in expected.items()}


def test_every_string_in_content_is_searched_but_a_phrase_stays_in_one(ana):
    ana.write("ends with draft", content={"next": "reply starts this", "deep": [{"tag": "walrus"}]})
    assert (len(ana.found("walrus")), ana.found("draft_reply"), ana.found("deep tag")) == (1, [], [])


def test_a_result_says_how_it_was_found(ana, adapter):
    ana.write("allergic to peanuts, see order-4471-b")
    (result,) = ana.results("Is PEANUT in Order-4471-B or soup?")
    assert result["matched_terms"] == ["peanut", "order-4471-b"]
    assert (result["backend_origin"], result["retrieval_mode"]) == (adapter, "lexical")


def test_scores_of_facts_follow_the_published_formula(ana):
    ana.write_many([ana.memory(text) for text in ("tea tea cake", "tea", "milk bread jam honey")])
    uses = [count / (0.7 + 0.3 * length / (8 / 3)) for count, length in ((2, 3), (1, 1))]
    expected = [1 - math.exp(-3 * each / (each + 1)) for each in uses]
    assert [result["score"] for result in ana.results("tea")] == pytest.approx(expected)


def test_a_hidden_memory_never_moves_anothers_score(gateway, ana, bo):
    ana.write_many([ana.memory("green tea"), ana.memory("black coffee")])
    before = ana.results("tea")[0]["score"]
    bo.write("tea")
    gateway.agent(session_id="other").write("tea time", retention_policy="session_bound")
    ana.write("lapsed tea", ttl_seconds=0)
    ana.write("future tea", valid_from=gateway.clock.text(60))
    for operation in ("expire", "revoke", "delete", "purge"):
        ana.end(operation, ana.write("more tea").id)
    assert [result["score"] for result in ana.results("tea")] == [before]


@pytest.mark.parametrize("crowd", ["other subject", "revoked", "too old", "other type", "other scope"])
def test_filters_apply_before_the_limit(ana, bo, crowd):
    writer = bo if crowd == "other subject" else ana
    labels = {
        "too old": {"created_at": "2020-01-01T00:00:00Z"},
        "other type": {"type": "profile"},
        "other scope": {"scope": "session"},
    }
    ana.write("tea, in a much longer and so weaker memory")
    crowding = [writer.memory("tea", **labels.get(crowd, {})) for _ in range(500)]
    assert writer.load(crowding).status == 200
    if crowd == "revoked":
        assert ana.load([{**memory, "backend_ref": {"mgp_state": "revoked"}} for memory in crowding]).status == 200
    intent = {"query_text": "tea", "time_scope": {"since": "2025-01-01T00:00:00Z"}}
    page = ana.call("search", intent=intent, types=["semantic_fact"], scope="user", limit=1).data
    assert [result["consumable_text"] for result in page["results"]] == ["tea, in a much longer and so weaker memory"]
    assert "next_token" not in page


def test_every_field_of_an_intent_is_honoured(ana, bo):
    ana.write("tea fact", created_at="2029-06-01T00:00:00Z", memory_id="fact")
    ana.write("tea preference kept", type="preference")
    ana.write("coffee fact")
    bo.write("tea for the whole team", scope="org")

    def found(**intent):
        results = ana.call("search", intent={"query_text": "tea", **intent}).data["results"]
        return [result["consumable_text"] for result in results]

    assert found(top_k=1) == ["tea fact"]
    assert found(top_k=1, intent_type="preference_lookup") == ["tea preference kept"]
    assert found(keywords=["coffee"], top_k=1) == ["coffee fact"]
    assert found(target_memory_types=["preference"]) == ["tea preference kept"]
    assert found(scope="org") == found(subject=user("bo")) == ["tea for the whole team"]
    instant = "2029-06-01T02:00:00+02:00"
    assert found(time_scope={"since": instant, "until": instant}) == ["tea fact"]
    assert found(query_text="fact", intent_type="direct_lookup") == ["tea fact"]
    assert ana.call("search", intent={"query_text": "tea"}, limit=10**30).data["effective_intent"]["top_k"] == 1000
    assert ana.call("search", intent={"query_text": "tea", "scope": "org"}, scope="user").status == 400


def test_paging_neither_repeats_nor_skips_while_scores_shift(ana):
    ids = ana.write_many([ana.memory(("tea " if n % 2 else "cake ") + "word " * (n % 5)) for n in range(45)])
    seen, token = [], ""
    while token is not None:
        page = ana.call("search", query="tea cake", limit=7, pagination_token=token).data
        seen += [result["memory"]["memory_id"] for result in page["results"]]
        token = page.get("next_token")
        ana.write_many([ana.memory("tea" if len(seen) % 2 else "cake") for _ in range(20)])
        ana.patch(seen[0], content={"statement": "tea cake"})
    assert sorted(seen) == sorted(ids)


def test_a_token_continues_only_its_own_search(ana, bo):
    ana.write_many([ana.memory() for _ in range(3)])
    token = ana.call("search", query="tea", limit=1).data["next_token"]
    assert len(ana.call("search", intent={"query_text": "tea", "pagination_token": token}).data["results"]) == 2
    for caller, query, given in [
        (bo, "tea", token),
        (ana, "likes", token),
        (ana, "tea", "9" + token),
        (ana, "tea", "é"),
    ]:
        reply = caller.call("search", query=query, pagination_token=given)
        assert reply.error["details"]["field"] == "payload.pagination_token"


def test_a_page_of_large_memories_is_cut_short_and_continued(start_gateway, adapter):
    ana = start_gateway(adapter=adapter, max_body_bytes=5000).agent()
    for _ in range(3):
        ana.write("tea " * 750)
    page = ana.call("search", query="tea").data
    assert (len(page["results"]), len(ana.results("tea", pagination_token=page["next_token"]))) == (2, 1)


def test_the_work_of_a_search_does_not_grow_with_the_store(start_gateway):
    gateway = start_gateway()
    ana, bo = gateway.agent("ana"), gateway.agent("bo")
    ana.write_many([ana.memory(f"tea order-{n}") for n in range(20)])

    def instructions():
        counted = []
        connections = gateway.gateway.services.ledger.database._connections
        for connection in connections:
            connection.set_progress_handler(lambda: counted.append(1), 1)
        assert len(ana.found("tea order-7")) == 10
        for connection in connections:
            connection.set_progress_handler(None, 1)
        return len(counted)

    alone = instructions()
    bo.write_many([bo.memory(f"tea order-{n}", ttl_seconds=n % 2) for n in range(1000)])
    assert 0 < instructions() < alone * 1.25


def test_a_large_memory_is_indexed_to_its_end(ana):
    ana.write("filler " * 20_000 + "walrus")
    assert ana.results("walrus")[0]["matched_terms"] == ["walrus"]
