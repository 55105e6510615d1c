"""A search brings in what is one or two hops from its matches."""

import pytest

from .memories import fact, ids, modes, relationship

QUESTION = "Where does Ana's manager work?"
SECOND_FACTS = {
    "relationship": lambda ana: relationship(ana, "job", "BÖ", "employed by", "Initech"),
    "relationship with a word of the query": lambda ana: relationship(ana, "job", "bo", "works at", "Initech"),
    "plain fact": lambda ana: fact(ana, "job", "Bo's employer is Initech"),
    "plain fact with a word of the query": lambda ana: fact(ana, "job", "Bo works at Initech"),
    "extension": lambda ana: fact(ana, "job", "He is at Initech", to="boss"),
    "derived": lambda ana: fact(ana, "job", "He is at Initech", derived_from=["boss"]),
}


@pytest.mark.parametrize("kind", SECOND_FACTS)
def test_a_question_that_spans_two_facts_finds_both(ana, kind):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), SECOND_FACTS[kind](ana)])
    assert modes(ana, QUESTION) == [("boss", "lexical"), ("job", "graph")]
    ana.write_many([fact(ana, f"w{n}", f"Person{n} works") for n in range(30)])
    ana.write_many([fact(ana, f"a{n}", f"Ana likes dish{n}") for n in range(30)])
    assert modes(ana, QUESTION, limit=2) == [("boss", "lexical"), ("job", "graph")]
    assert modes(ana, "Initech", limit=2) == [("job", "lexical"), ("boss", "graph")]


def test_scores_fall_with_each_hop_and_the_walk_ends_after_two(ana):
    names = ["Ana", "Bo", "Cy", "Di", "Ed"]
    ana.write_many([relationship(ana, f"r{n}", names[n], "knows", names[n + 1]) for n in range(4)])
    results = ana.results("Ana")
    assert [result["score"] / results[0]["score"] for result in results] == [1, 0.5, 0.25]
    assert [(result["explanation"], result["matched_terms"]) for result in results[1:]] == [
        ('One hop from a better match, through the entity "Bo". Matched 0 of 1 query terms.', []),
        ('Two hops from a better match, through the entity "Cy". Matched 0 of 1 query terms.', []),
    ]
    assert ana.entries(action="search")[-1]["disclosed"] == {"r0": "raw", "r1": "raw", "r2": "raw"}


@pytest.mark.parametrize(
    ("entity", "naming", "not_naming"),
    [
        ("Williams", "WILLIAMS sings", "William sings"),
        ("New York", "new-york is loud", "York is new"),
        ("张伟", "张伟在北京工作", "伟大的张"),
        ("C++", "c++ is hard", "C is hard"),
    ],
)
def test_an_entity_joins_only_text_that_holds_its_whole_name(ana, entity, naming, not_naming):
    ana.write_many(
        [relationship(ana, "r", "Ana", "admires", entity), fact(ana, "y", naming), fact(ana, "n", not_naming)]
    )
    assert ids(ana, "admires") == ["r", "y"]


def test_edges_follow_a_change_and_survive_a_restart(gateway, ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), fact(ana, "b", "Bo"), fact(ana, "c", "Cy")])
    ana.patch("boss", content={"statement": "Ana manager Cy", "object_entity": "Cy"})
    gateway.restart()
    assert ids(ana, "manager") == ["boss", "c"]


def test_a_hub_is_bounded_and_does_not_crowd_out_direct_matches(ana):
    ana.write_many([relationship(ana, f"hub{n}", f"Person{n}", "joined", "Initech") for n in range(200)])
    direct = [relationship(ana, "top", "Ana", "audits taxes", "Initech")]
    direct += [fact(ana, f"d{n}", f"taxes of year y{n} " + "paid late " * 20) for n in range(9)]
    ana.write_many(direct)
    assert set(ids(ana, "audits taxes")) == {memory["memory_id"] for memory in direct}
    assert len(ids(ana, "audits taxes", limit=1000)) == 10 + 20


def test_in_a_hub_the_neighbor_that_answers_is_chosen(ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), fact(ana, "job", "Bo works at Initech")])
    ana.write_many([fact(ana, f"b{n}", f"Bo likes dish{n}") for n in range(100)])
    ana.write_many([fact(ana, f"w{n}", f"Person{n} works at Hooli") for n in range(30)])
    assert ids(ana, QUESTION, limit=2) == ["boss", "job"]


def test_filters_apply_before_the_bound_on_neighbors(ana):
    ana.write_many([relationship(ana, "boss", "Ana", "manager", "Bo"), relationship(ana, "job", "Bo", "at", "Initech")])
    ana.write_many([fact(ana, f"f{n}", f"Bo likes dish{n}") for n in range(150)])
    assert ids(ana, "manager", types=["relationship"], limit=2) == ["boss", "job"]


@pytest.mark.parametrize("limit", [1, 4, 15])
def test_pages_show_each_memory_once_in_the_order_of_one_big_page(ana, limit):
    ana.write_many([relationship(ana, f"m{n}", f"Clerk{n}", "manager" + " x" * n, f"Boss{n}") for n in range(12)])
    ana.write_many([fact(ana, f"j{n}", f"Boss{n} is at Initech") for n in range(12)])
    whole, paged, token = ids(ana, "manager", limit=100), [], {}
    while True:
        page = ana.call("search", query="manager", limit=limit, **token).data
        paged += [result["memory"]["memory_id"] for result in page["results"]]
        if "next_token" not in page:
            break
        token = {"pagination_token": page["next_token"]}
    assert (paged, len(whole)) == (whole, 12 + 10)


def test_extensions_of_any_shape_round_trip_and_only_strings_make_edges(ana):
    odd = {"graph:target_memory_id": ["a"], "graph:relation": 5}
    ana.write_many(
        [fact(ana, "a", "alpha", to="a"), fact(ana, "b", "beta", extensions=odd), fact(ana, "c", "c", to="?")]
    )
    assert (ids(ana, "alpha"), ids(ana, "beta"), ids(ana, "c")) == (["a"], ["b"], ["c"])
    assert ana.get("b").memory["extensions"] == odd
