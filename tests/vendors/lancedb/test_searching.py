import asyncio

import numpy as np
import pytest

from memwarden_adapters.embedder import EmbeddingFailed, ModelIdentity
from memwarden_adapters.vendors.lancedb import adapter

from ...semantic.helpers import MINILM, search_modes

TEXTS = ["Alice is allergic to peanuts", "Bob drives a red Volvo", "The invoice number is zx81q"]


class Model:
    """Another model of MiniLM's: the same meanings, in vectors that have nothing in common with its own."""

    is_remote = False

    def __init__(self, minilm, dimensions=384, calls=1000):
        self.identity = ModelIdentity("other", f"{dimensions:x}" * 32, dimensions)
        self._minilm, self._calls, self.embedded = minilm, calls, []

    async def embed(self, texts):
        self._calls -= 1
        if self._calls < 0:
            raise EmbeddingFailed("it is spent")
        self.embedded += texts
        return np.pad((await self._minilm.embed(texts))[:, ::-1], [(0, 0), (0, self.identity.dimensions - 384)])


def add(store, texts=TEXTS):
    return store.add(*map(store.record, texts))


def failures_of(store, query):
    store.run(store.adapter.search(request := store.request(query)))
    return [failure.details["reason"] for failure in request.failures]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_words_are_found_in_any_script_and_form(open_store, is_indexed):
    store = open_store()
    *handles, spare = add(store, ["我对花生过敏", "Café in der Hauptstraße", "allergic to peanuts", "spare"])
    if is_indexed:
        store.remove([spare])
        store.run(store.adapter.scrub())
    queries = ["花生过敏吗", "cafe HAUPTSTRASSE", "What are the peanut allergies?"]
    assert [store.found(query) for query in queries] == [[handle] for handle in handles]
    assert store.found("the") == store.found("?!") == store.found('"') == store.found(" ") == []


@pytest.mark.parametrize("mode", ["vector", "hybrid"])
def test_meaning_finds_what_is_related_and_nothing_else(open_store, minilm, mode):
    store = open_store(minilm, search=mode)
    nuts, car, _ = add(store)
    assert (store.found("nut intolerance"), store.found("Which car does he own?")) == ([nuts], [car])
    assert store.found("quantum chromodynamics") == []


def test_only_hybrid_finds_a_word_that_is_too_far_in_meaning(open_store, minilm):
    *_, invoice = add(open_store(minilm))
    assert open_store(minilm, min_similarity=0.99).found("zx81q") == [invoice]
    assert open_store(minilm, min_similarity=0.99, search="vector").found("zx81q") == []


@pytest.mark.parametrize("mode", ["text", "vector", "hybrid"])
def test_hidden_records_are_left_out_before_the_limit(open_store, minilm, mode):
    store = open_store(minilm, search=mode)
    *hidden, visible = add(store, ["tea"] * 20 + ["a pot of tea on the table"])
    assert store.found(limit=1, hidden=frozenset(hidden)) == [visible]


def test_another_partition_changes_no_score_and_a_small_one_can_win(open_store):
    store = open_store()
    (best,) = add(store, ["jasmine tea"])
    alone = store.search("jasmine tea")
    store.add(*(store.record(text, partition=store.other) for text in ["jasmine rice", *["black coffee"] * 200]))
    assert store.search("jasmine tea") == alone
    assert store.found("jasmine tea", partitions=[store.other, store.home])[0] == best


@pytest.mark.parametrize("dimensions", [384, 400])
def test_after_a_change_of_model_each_sees_only_its_own_vectors(open_store, minilm, dimensions):
    old = open_store(minilm, search="vector")
    nuts, *_ = add(old, TEXTS[::2])
    new = open_store(Model(minilm, dimensions), search="vector")
    (car,) = add(new, TEXTS[1:2])
    for store in (new, old):
        while failures_of(store, "tea"):
            pass
        assert (store.found("nut intolerance"), store.found("Which car does he own?")) == ([nuts], [car])


def test_words_work_while_embedding_is_unfinished_and_it_resumes(open_store, minilm, monkeypatch):
    monkeypatch.setattr(adapter, "_EMBEDDED_AT_ONCE", 2)
    monkeypatch.setattr(adapter, "_WAIT_FOR_VECTORS_SECONDS", 25)
    *_, invoice = add(open_store())
    # It lasts for the query and one batch.
    store = open_store(Model(minilm, calls=2))
    hits = store.run(store.adapter.search(request := store.request("zx81q")))
    assert [hit.handle for hit in hits] == [invoice]
    assert [failure.details for failure in request.failures] == [{"reason": "indexing", "retryable": True}]
    store = open_store(model := Model(minilm))
    assert failures_of(store, "query") == []
    assert len(model.embedded) == 2


def test_a_large_write_gets_its_vectors_after_its_reply(open_store, minilm, monkeypatch):
    monkeypatch.setattr(adapter, "_EMBEDDED_AT_ONCE", 2)
    store = open_store(model := Model(minilm), search="vector")
    nuts, *_ = add(store)
    store.run(asyncio.wait(store.adapter._embedding.values()))
    assert sorted(model.embedded) == sorted(TEXTS)
    assert store.found("nut intolerance") == [nuts]


def test_a_gateway_with_a_model_searches_by_both(start_gateway):
    gateway = start_gateway(adapter="lancedb", embedding_model=MINILM)
    ana = gateway.agent()
    for text in TEXTS:
        ana.write(text)
    (result,) = ana.results("nut intolerance")
    assert (result["consumable_text"], result["retrieval_mode"]) == (TEXTS[0], "hybrid")
    assert "hybrid" in search_modes(gateway)
    assert gateway.agent("bo").found("nut intolerance") == []
