"""Where PostgreSQL could differ from SQLite."""

import random

import pytest

from ..support.postgres import sql
from ..support.servers import eventually


@pytest.fixture
def adapter():
    return "postgres"


def incompressible(characters, seed):
    """Four bytes of UTF-8 each."""
    rng = random.Random(seed)
    return "".join(chr(rng.randrange(0x20000, 0x2A6DF)) for _ in range(characters))


def test_searches_give_the_same_results_and_scores_as_on_sqlite(start_gateway):
    rng = random.Random(3)
    words = ["tea", "teas", "the", "to-do", "Café", "花生", "过敏", "100%", "a_b", "back\\slash", "it's", "x" * 80]
    texts = [" ".join(rng.choices(words, k=rng.randrange(1, 9))) for _ in range(200)]
    queries = [*words, "the tea", "花生过敏吗", "cafe to-do teas"]

    def results(adapter):
        ana = start_gateway(adapter=adapter).agent()
        ids = ana.write_many([ana.memory(text, memory_id=f'{{"m,{n}\\\n') for n, text in enumerate(texts)])
        for memory_id, operation in zip(ids[::13], ["revoke", "expire", "purge", "delete"] * 4, strict=True):
            assert ana.end(operation, memory_id).status == 200
        found = [ana.results(query, limit=200) for query in queries]
        return [[(result["memory"]["memory_id"], result["score"]) for result in page] for page in found]

    expected = results("sqlite")
    assert (results("postgres"), all(expected)) == (expected, True)


def test_the_longest_tenant_and_ids_that_fit_go_through_a_whole_life(gateway):
    tenant, source, derived = (incompressible(200, seed) for seed in range(3))
    ana = gateway.agent(incompressible(512, 3), tenant=tenant, name=incompressible(512, 4))
    assert ana.write(memory_id=source).status == 200
    assert ana.write(incompressible(3000, 5), memory_id=derived, derived_from=[source]).status == 200
    assert ana.patch(derived, confidence=1).status == 200
    assert [memory["memory_id"] for memory in ana.exported()] == [source, derived]
    assert (ana.end("purge", source).status, ana.get(derived).status) == (200, 404)


@pytest.mark.parametrize("long", [incompressible(200, 0) + "x", incompressible(512, 0)], ids=["801", "2048"])
def test_a_longer_one_is_refused_with_the_limit_and_fails_nothing_else(gateway, ana, long):
    replies = [
        gateway.agent(tenant=long).write(),
        ana.write(memory_id=long),
        ana.write(derived_from=[long]),
        ana.load([ana.memory(), ana.memory(memory_id=long)]),
        ana.load([ana.memory(memory_id=long)], execution_mode="async"),
    ]
    for reply in replies:
        assert (reply.refusal, "800 bytes" in reply.error["message"]) == ((400, "over_limit"), True)
    assert (ana.get(long).status, ana.found("tea")) == (404, [])
    items = [{"memory": ana.memory(memory_id=memory_id)} for memory_id in ("m1", long, "m2")]
    assert [result["status"] for result in ana.call("write/batch", items=items).data["results"]] == [
        "ok",
        "error",
        "ok",
    ]


def test_a_purge_is_followed_by_a_vacuum_and_statistics_sample_no_content(gateway, ana, postgres_dsn):
    ids = ana.write_many([ana.memory("Ana has zymurgitis") for _ in range(70)])
    sql(postgres_dsn, "ANALYZE")
    sampled = sql(postgres_dsn, "SELECT attname FROM pg_stats WHERE schemaname = 'memwarden'")
    assert set(sampled) == {("tenant",), ("partition",), ("version_num",)}
    ana.end("purge", ids[0])
    vacuumed = "SELECT relname FROM pg_stat_user_tables WHERE vacuum_count > 0"
    eventually(lambda: {("content_records",), ("content_postings",)} <= set(sql(postgres_dsn, vacuumed)))
