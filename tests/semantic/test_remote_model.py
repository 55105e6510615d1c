"""An endpoint that misbehaves costs a search its meaning, and nothing else."""

import asyncio
import math
from dataclasses import replace

import numpy as np
import pytest

from memwarden_adapters.memory import MemoryAdapter
from memwarden_gateway.embedding import EmbeddingFailed
from memwarden_gateway.embedding.batching import BATCH, Batcher
from memwarden_gateway.settings import SettingsError, load_settings

from ..support.servers import eventually
from .helpers import failures, indexed, owed


def with_each(change):
    return lambda items: [{**item, **change(item)} for item in items]


FAULTS = {
    "answered 429": {"status": lambda texts: 429, "headers": {"Retry-After": "0"}},
    "answered 503": {"status": lambda texts: 503},
    "answered 401": {"status": lambda texts: 401},
    "did not answer within": {"holds": lambda texts: True},
    "255 numbers, not 256": {"spoil": with_each(lambda item: {"embedding": item["embedding"][1:]})},
    "not finite": {"spoil": with_each(lambda item: {"embedding": [math.nan, *item["embedding"][1:]]})},
    "zero": {"spoil": with_each(lambda item: {"embedding": [0] * 256})},
    "one vector for each text": {"spoil": with_each(lambda item: {"index": 7})},
    "not a list of embeddings": {"spoil": lambda items: "busy"},
    "too large": {"spoil": lambda items: "x" * 10**6},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_loses_no_write_and_the_vector_comes_later(start_remote, endpoint, fault):
    gateway = start_remote(adapter="memory", embedding_timeout_seconds=1 if "within" in fault else 30)
    ana, healthy = gateway.agent(), dict(vars(endpoint))
    vars(endpoint).update(FAULTS[fault])
    written = ana.write("Ana likes tea")
    assert (ana.found("tea"), indexed(gateway), owed(gateway)) == (["Ana likes tea"], set(), 1)
    (message,) = failures(ana, "chai")
    assert fault in message and "chai" not in message and "tea" not in message
    vars(endpoint).update(healthy)
    eventually(lambda: indexed(gateway) == {written.id})
    eventually(lambda: not failures(ana, "chai"))
    assert (ana.found("chai"), owed(gateway)) == (["Ana likes tea"], 0)


def test_a_search_waits_for_the_model_no_longer_than_it_asked(start_remote, endpoint):
    ana = start_remote(adapter="memory", embedding_timeout_seconds=60).agent()
    ana.write("Ana likes tea")
    assert ana.found("tea")
    endpoint.holds = lambda texts: True
    page = ana.call("search", query="likes", timeout_ms=50).data
    assert (len(page["results"]), page["results"][0]["retrieval_mode"]) == (1, "lexical")
    assert "in time" in page["partial_failure"]["failed_backends"][0]["message"]
    endpoint.released.set()


def test_an_endpoint_that_asks_for_a_rest_gets_it(start_remote, endpoint):
    ana = start_remote(adapter="memory").agent()
    endpoint.status, endpoint.headers = lambda texts: 429, {"Retry-After": "60"}
    ana.write("first")
    calls = len(endpoint.calls)
    for number in range(10):
        assert ana.write(f"tea {number}").status == 200 and failures(ana, "tea")
    assert len(endpoint.calls) == calls


def test_vectors_are_matched_to_texts_by_their_index(start_remote, endpoint):
    endpoint.spoil = lambda items: items[::-1]
    ana = start_remote(adapter="memory", embedding_api_key="sk-local").agent()
    ana.load([ana.memory(text) for text in ("tea", "coffee", "car")])
    assert [ana.found(query) for query in ("chai", "espresso", "automobile")] == [["tea"], ["coffee"], ["car"]]
    assert set(endpoint.keys) == {"Bearer sk-local"}


@pytest.mark.parametrize("status", [400, 500])
def test_a_text_that_the_endpoint_refuses_holds_up_no_other(start_remote, endpoint, status):
    endpoint.status = lambda texts: status if "poison" in texts else 200
    gateway = start_remote(adapter="memory")
    ana = gateway.agent()
    ana.load([ana.memory(text, memory_id=text) for text in ("coffee", "poison", "tea")])
    eventually(lambda: indexed(gateway) == {"coffee", "tea"} and ana.found("chai") == ["tea"])


def test_a_text_that_fails_now_and_then_is_not_taken_for_refused(start_remote, endpoint):
    # The write, the indexer's batch, and its first try alone.
    endpoint.status = lambda texts: 500 if "tea" in texts and endpoint.texts.count("tea") <= 3 else 200
    gateway = start_remote(adapter="memory")
    written = gateway.agent().write("tea")
    eventually(lambda: indexed(gateway) == {written.id})


def test_only_the_start_of_a_long_text_is_sent(start_remote, endpoint):
    ana = start_remote(adapter="memory", embedding_max_chars=7).agent()
    ana.write("tea tea " + "coffee " * 50_000)
    assert len(ana.found("chai chai")) == len(ana.found("coffee")) == 1
    assert set(endpoint.texts) == {"tea tea", "chai ch", "coffee"}


def test_the_similarity_floor_is_a_setting(start_remote):
    for floor, found in ((0.4, 1), (0.8, 0)):
        ana = start_remote(adapter="memory", embedding_min_similarity=floor).agent()
        ana.write("Ana likes tea")
        assert len(ana.found("chai")) == found


def test_an_outage_stops_only_the_first_start(start_remote, endpoint):
    gateway = start_remote()
    endpoint.status = lambda texts: 503
    gateway.restart()
    assert gateway.agent().write().status == 200
    with pytest.raises(SettingsError, match=r"^Cannot use --embedding-model two: the endpoint answered 503$"):
        start_remote(gateway.data_dir, "two")
    endpoint.status = lambda texts: 401
    with pytest.raises(SettingsError, match="answered 401"):
        start_remote(gateway.data_dir)


def test_an_adapter_with_its_own_search_refuses_a_model(start_remote):
    class Searching(MemoryAdapter):
        def describe(self):
            return replace(super().describe(), has_search=True)

    with pytest.raises(SettingsError, match="the other adapter, which has its own search"):
        start_remote(adapter="other", backend=Searching())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"embedding_url": "http://127.0.0.1/v1"}, "needs --embedding-model"),
        ({"embedding_model": "m", "embedding_api_key": "k"}, "needs --embedding-url"),
        ({"embedding_model": "m", "embedding_url": "127.0.0.1:9"}, "must be a URL"),
        ({"embedding_api_key": "two\nlines"}, "--embedding-api-key: "),
        ({"embedding_min_similarity": "nan"}, "--embedding-min-similarity: "),
    ],
)
def test_bad_settings(flags, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(flags, {})


def test_concurrent_callers_share_calls_and_not_failures():
    calls = []

    async def embed(texts):
        calls.append(len(texts))
        if "3" in texts:
            raise EmbeddingFailed("no", blames_text=True)
        return np.array([[float(text)] for text in texts])

    async def main():
        batcher = Batcher(embed, lanes=1)
        return await asyncio.gather(*(batcher.embed([str(n)]) for n in range(3 * BATCH)), return_exceptions=True)

    answers = asyncio.run(main())
    assert isinstance(answers.pop(3), EmbeddingFailed)
    assert [answer.item() for answer in answers] == [n for n in range(3 * BATCH) if n != 3]
    assert calls == [BATCH, *[1] * BATCH, BATCH, BATCH]
