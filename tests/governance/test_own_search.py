"""The rules of search hold when the adapter ranks."""

import pytest

from ..support.searching import SearchingAdapter


@pytest.fixture
def gateway(start_gateway):
    return start_gateway(adapter="searching", backend=SearchingAdapter())


def test_a_result_carries_the_adapters_score_and_follows_changes(ana):
    memory_id = ana.write("Ana likes green teas").id
    (result,) = ana.results("tea walrus")
    assert (result["score_kind"], result["matched_terms"]) == ("backend_local", ["tea"])
    ana.patch(memory_id, content={"statement": "Ana likes coffee"})
    assert (ana.found("tea"), ana.found("coffee")) == ([], ["Ana likes coffee"])
    ana.end("expire", memory_id)
    assert (ana.found("coffee"), ana.found_with_expired("coffee")) == ([], ["Ana likes coffee"])
    ana.end("purge", memory_id)
    assert ana.found_with_expired("coffee") == []


def test_a_hidden_memory_never_moves_anothers_score(gateway, ana, bo):
    ana.write_many([ana.memory("green tea"), ana.memory("black coffee")])
    before = ana.results("tea")
    bo.write("tea")
    ana.write("lapsed tea", ttl_seconds=0)
    ana.end("revoke", ana.write("revoked tea").id)
    gateway.agent(session_id="other").write("bound tea", retention_policy="session_bound")
    assert (ana.results("tea"), len(before)) == (before, 1)


def test_the_adapter_is_asked_further_until_a_filtered_page_is_full(ana):
    ana.write_many([ana.memory(f"tea tea {n}", type="episodic_event") for n in range(300)])
    ana.write("tea among many other words")
    assert ana.found("tea", limit=1, types=["semantic_fact"]) == ["tea among many other words"]


def test_paging_neither_repeats_nor_skips_while_scores_shift(ana):
    written = ana.write_many([ana.memory(f"tea {'leaf ' * (n % 7)}{n}") for n in range(40)])
    seen = []
    for page in ana.pages("search", query="tea", limit=6):
        seen += [result["memory"]["memory_id"] for result in page["results"]]
        ana.write(f"coffee {len(seen)}")
    assert sorted(seen) == sorted(written)


def test_a_masked_result_shows_no_matched_word(ana):
    ana.write("Ana earns well", sensitivity="confidential")
    (result,) = ana.results("earns")
    assert (result["consumable_text"], result["matched_terms"]) == ("***", [])
