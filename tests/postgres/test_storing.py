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


@pytest.mark.parametrize("tenant_size", [138, 512])
def test_the_longest_tenant_and_id_that_fit_go_through_a_whole_life(gateway, tenant_size):
    tenant, memory_id = incompressible(tenant_size, 0), incompressible(650 - tenant_size, 1)
    ana = gateway.agent(incompressible(512, 2), tenant=tenant, name=incompressible(512, 3))
    assert ana.write(incompressible(3000, 4), memory_id=memory_id).status == 200
    assert ana.patch(memory_id, confidence=1).status == 200
    elsewhere = gateway.agent("bo", tenant=tenant, name=ana.context["actor_agent"])
    assert elsewhere.call("ext/find", across="own_writes").data["results"]
    (exported,) = ana.exported()
    assert ana.load([exported], execution_mode="async").status == 202
    assert [ana.end(ending, memory_id).status for ending in ("expire", "revoke", "delete", "purge")] == [200] * 4
    assert ana.get(memory_id).status == 404


def test_a_longer_key_is_refused_with_the_limit_and_fails_nothing_else(start_gateway):
    gateway = start_gateway(adapter="postgres", max_id_chars=1000)
    ana, long = gateway.agent(tenant=incompressible(150, 0)), incompressible(500, 1) + "x"
    replies = [
        gateway.agent(tenant=incompressible(700, 2)).get("m1"),
        ana.write(memory_id=long),
        ana.write(memory_id=long[:250], derived_from=[long[250:]]),
        ana.load([ana.memory(), ana.memory(memory_id=long)]),
        ana.load([ana.memory(memory_id=long)], execution_mode="async"),
    ]
    for reply in replies:
        assert (reply.refusal, "2600 bytes" in reply.error["message"]) == ((400, "over_limit"), True)
    assert (ana.get(long).status, ana.found("tea")) == (404, [])
    items = [{"memory": ana.memory(memory_id=memory_id)} for memory_id in ("m1", long, "m2")]
    results = ana.call("write/batch", items=items).data["results"]
    assert [result["status"] for result in results] == ["ok", "error", "ok"]


def test_a_purge_is_followed_by_a_vacuum_and_statistics_sample_no_content(gateway, ana):
    postgres_dsn = gateway.settings.postgres_dsn
    ids = ana.write_many([ana.memory("Ana has zymurgitis") for _ in range(70)])
    sql(postgres_dsn, "ANALYZE")
    sampled = sql(postgres_dsn, "SELECT attname FROM pg_stats WHERE schemaname = 'memwarden'")
    assert set(sampled) == {("tenant",), ("partition",), ("version_num",)}
    ana.end("purge", ids[0])
    vacuumed = "SELECT relname FROM pg_stat_user_tables WHERE vacuum_count > 0"
    eventually(lambda: ("content_records",) in sql(postgres_dsn, vacuumed))
