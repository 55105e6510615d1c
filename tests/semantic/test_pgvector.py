"""The same store with pgvector and without."""

import os

import pytest

from memwarden_gateway.governance.reading.meaning.pool import Pool

from ..support.postgres import PostgresServer, sql
from ..support.servers import eventually
from .helpers import failures


@pytest.fixture
def dsn(request, monkeypatch):
    """PGVECTOR_PREFIX names an installation of PostgreSQL that has the extension, if the usual one has not."""
    if prefix := os.environ.get("PGVECTOR_PREFIX"):
        with monkeypatch.context() as patch:
            patch.setenv("PATH", f"{prefix}/bin", prepend=os.pathsep)
            server = PostgresServer()
        request.addfinalizer(server.destroy)
    else:
        server = request.getfixturevalue("postgres_server")
    if not sql(server.dsn(), "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pgvector is not installed")
    return server.create_database()


def test_the_extension_can_come_and_go_under_a_running_gateway(dsn, start_remote):
    gateway = start_remote(adapter="postgres", postgres_dsn=dsn)
    ana = gateway.agent()
    ana.load([ana.memory(text) for text in ("tea", "green tea", "Ana likes tea", "coffee")])
    ana.write("secret tea", sensitivity="confidential")
    ana.end("revoke", ana.write("old tea").id)
    gateway.agent("bo").write("tea")
    gateway.agent(tenant="other").write("tea")

    def scores():
        return {result["consumable_text"]: result["score"] for result in ana.results("chai")}

    def caches_vectors():
        scores()
        return any(Pool in getattr(each, "attached", ()) for each in gateway.gateway.services.shelves.cache.values())

    with_numpy = scores()
    assert list(with_numpy) == ["tea", "green tea", "Ana likes tea"] and caches_vectors()
    for schema in ("public", '"Odd :name"'):
        sql(dsn, f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE EXTENSION vector SCHEMA {schema}")
        eventually(lambda: not caches_vectors())
        assert (scores(), failures(ana, "chai")) == (pytest.approx(with_numpy, abs=1e-4), [])
        car = ana.write("car").id
        assert ana.found("automobile") == ["car"]
        ana.end("purge", car)
        sql(dsn, "DROP EXTENSION vector")
        eventually(caches_vectors)
        assert scores() == with_numpy
