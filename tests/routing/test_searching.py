"""Fusion, paging, and searches that go on without a backend."""

import pytest

from memwarden_adapters.routing.fusion import fuse, placings

from .helpers import THREE, failed, members, prefer, texts


def ranking(member, **scores):
    return placings([(key, score, member) for key, score in scores.items()], is_normalized=False)


@pytest.mark.parametrize(
    ("fusion", "expected"),
    [
        ("rrf", {"x": 1, "both": (61 / 62 + 1) / 2, "y": 61 / 62}),
        ("max", {"x": 1, "both": 1, "y": 0.25}),
        ("weighted", {"x": 1, "both": (0.5 + 0.5) / 2, "y": 0.125}),
    ],
)
def test_each_fusions_scores(fusion, expected):
    rankings = {"a": ranking("a", x=8, both=4), "b": ranking("b", both=0.4, y=0.1)}
    fused = fuse(fusion, rankings, {"a": 2, "b": 1})
    assert {key: each.score for key, each in fused.items()} == pytest.approx(expected)
    assert list(fused) == list(expected)


def test_negative_scores_keep_their_order():
    assert [each.score for each in ranking("a", x=-1, y=-2, z=-4).values()] == [1, 0.5, 0.25]


def fill(agent):
    agent.write("tea in one")
    agent.write("tea in two", type="episodic_event")
    prefer(agent, "tea in both")
    agent.write("tea at home", sensitivity="restricted")


def test_a_search_covers_every_backend_and_gives_a_mirrored_memory_once(gateway, ana):
    fill(ana)
    page = gateway.admin("ana").call("search", query="tea").data
    origins = [(result["consumable_text"], result["backend_origin"]) for result in page["results"]]
    assert sorted(origins) == [
        ("tea at home", "local"),
        ("tea in both", "one"),
        ("tea in one", "one"),
        ("tea in two", "two"),
    ]
    assert all(0 < each["score"] <= 1 and each["score_kind"] == "normalized" for each in page["results"])
    assert failed(page) == []


@pytest.mark.parametrize("fusion", ["rrf", "max", "weighted"])
def test_pages_give_each_memory_once(start_router, fusion):
    ana = start_router(fusion=fusion).agent()
    kinds = [{}, {"type": "preference"}, {"type": "episodic_event"}, {"sensitivity": "restricted"}]
    ids = ana.write_many([ana.memory(f"tea {'leaf ' * (n % 7)}{n}", **kinds[n % 4]) for n in range(100)])
    pages = ana.pages("search", query="tea", limit=9)
    assert sorted(each["memory"]["memory_id"] for page in pages for each in page["results"]) == sorted(ids)


def test_what_is_hidden_or_filtered_takes_no_rank_and_no_place(gateway, ana):
    ana.write_many([ana.memory("tea", ttl_seconds=1) for _ in range(3)] + [ana.memory("tea") for _ in range(50)])
    prefer(ana, "tea among many other words")
    gateway.clock.advance(2)
    (result,) = ana.results("tea", types=["preference"], limit=1)
    assert result["score"] == 1
    one, two = (members(gateway)[name] for name in ("one", "two"))
    assert (len(one.requests[0].hidden), two.requests[0].hidden) == (3, frozenset())
    assert one.requests[0].hidden <= {record.key for record in one.added}


def test_a_query_goes_only_to_backends_that_hold_something_of_the_callers(gateway, ana, bo):
    ana.write("tea")
    bo.write("tea", type="episodic_event")
    assert ana.found("tea") == ["tea"]
    assert members(gateway)["two"].requests == []


@pytest.mark.parametrize("state", ["down", "hung"])
def test_a_failed_or_late_backend_is_named_and_its_mirror_answers(start_router, state):
    gateway = start_router(search_deadline_seconds=1)
    fill(ana := gateway.agent())
    mirrored = prefer(ana, "milk").id
    members(gateway)["one"].state = state
    page = ana.call("search", query="tea").data
    assert (texts(page), failed(page)) == (["semantic_fact metadata only", "tea in both", "tea in two"], ["one"])
    assert page["partial_failure"]["failed_backends"][0]["retryable"]
    assert ana.get(mirrored).data["consumable_text"] == "milk"
    assert gateway.http.get("/readyz").status_code == 200
    members(gateway)["one"].state = "up"
    assert failed(ana.call("search", query="tea").data) == []


def test_a_hung_backend_that_the_gateway_ranks_does_not_take_the_others_with_it(start_router, monkeypatch):
    gateway = start_router(
        THREE.replace('two]\nadapter = "service"', 'two]\nadapter = "memory"'), search_deadline_seconds=2
    )
    fill(ana := gateway.agent())

    async def hang(*_):
        await gateway._loop.create_future()

    monkeypatch.setattr(members(gateway)["two"], "fetch", hang)
    page = ana.call("search", query="tea").data
    assert (texts(page), failed(page)) == (["semantic_fact metadata only", "tea in both", "tea in one"], ["two"])


def test_turns_that_a_failed_backend_holds_are_left_out_and_it_is_named(gateway, ana):
    ana.write("walrus", type="episodic_event", sensitivity="restricted")
    ana.write("what came next", type="episodic_event")
    members(gateway)["two"].state = "down"
    page = ana.call("ext/search", query="walrus", turns_after=1).data
    assert ([result["after"] for result in page["results"]], failed(page)) == ([[]], ["two"])


def test_with_every_backend_down_a_search_fails_and_the_gateway_is_not_ready(start_router):
    gateway = start_router(THREE.replace('"sqlite"', '"service"'))
    fill(ana := gateway.agent())
    for member in members(gateway).values():
        member.state = "down"
    assert ana.call("search", query="tea").refusal == (502, "unavailable")
    assert gateway.http.get("/readyz").status_code == 503


def test_a_damaged_copy_is_passed_over_for_its_mirror(start_router):
    gateway = start_router('routes = {to = "service", mirrors = "sqlite"}\n[backends.service]\n[backends.sqlite]')
    memory_id = (ana := gateway.agent()).write().id
    gateway.sql("UPDATE content_records SET body = replace(body, 'tea', 'rum')")
    assert (ana.get(memory_id).data["consumable_text"], ana.found("rum")) == ("Ana likes tea", [])
    members(gateway)["service"].state = "down"
    assert ana.get(memory_id).refusal == (502, "unavailable")


def test_the_manifest_claims_no_graph(start_router):
    gateway = start_router('routes = {to = "graph"}\n[backends.graph]')
    assert gateway.agent().write().status == 200
    claimed = gateway.http.get("/mgp/capabilities").json()["manifest"]["capabilities"]
    assert (claimed["search_modes"], claimed["supports_graph_relations"]) == (["lexical", "direct_lookup"], False)
