"""A first model, or another one, on a store that already holds memories."""

import pytest

from memwarden_gateway.governance.reading.meaning import indexer

from ..support.servers import eventually
from .helpers import failures, indexed, owed, search_modes


def notes(agent, count):
    return [agent.memory(f"note{number}", memory_id=f"n{number:03}") for number in range(count)]


def models(gateway):
    return gateway.sql("SELECT count(DISTINCT model), count(*) FROM vectors")[0]


def test_a_search_is_partial_only_for_vectors_of_what_it_could_find(start_gateway, start_remote, no_indexer):
    plain = start_gateway()
    plain.agent(session_id="own").write("tea", retention_policy="session_bound")
    plain.agent().write("coffee", sensitivity="confidential")
    gateway = start_remote(plain.data_dir)
    assert "not yet indexed" in failures(gateway.agent(session_id="own"), "chai")[0]
    assert failures(gateway.agent(session_id="other"), "chai") == []


@pytest.mark.parametrize("adapter", ["sqlite", "file", "postgres"])
def test_a_first_model_indexes_every_tenant_and_what_other_gateways_write(
    start_gateway, start_remote, endpoint, adapter, monkeypatch
):
    monkeypatch.setattr(indexer, "_ROWS_A_PAGE", 7)
    plain = start_gateway(adapter=adapter)
    plain.agent().load(notes(plain.agent(), 20))
    plain.agent(tenant="other").write("tea")
    gateway = start_remote(plain.data_dir, adapter=adapter)
    eventually(lambda: owed(gateway) == 0)
    assert (models(gateway), gateway.agent(tenant="other").found("chai")) == ((1, 21), ["tea"])
    plain.agent().write("coffee")
    eventually(lambda: owed(gateway) == 0)
    assert gateway.agent().found("espresso") == ["coffee"]
    assert len(endpoint.texts) == len(set(endpoint.texts))


def test_a_search_during_a_re_index_neither_waits_nor_mixes_models(start_remote, endpoint):
    old = start_remote()
    old.agent().write("tea")
    old.agent().write("secret", sensitivity="restricted")
    endpoint.holds = lambda texts: "tea" in texts
    gateway = start_remote(old.data_dir, "two", embedding_min_similarity=0)
    assert endpoint.held.wait(30)
    ana = gateway.agent()
    # With no floor, a vector of the old model would be found by about half of these.
    assert [ana.found(f"query{number}") for number in range(12)] == [[]] * 12
    assert ana.found("tea now") == ["tea"] and "not yet indexed" in failures(ana, "tea now")[0]
    assert owed(gateway) == 2
    endpoint.released.set()
    eventually(lambda: owed(gateway) == 0)
    assert (ana.found("chai"), failures(ana, "chai"), models(gateway)) == (["tea"], [], (1, 1))


def test_the_later_of_two_gateways_has_its_model_and_the_other_says_so(start_remote, endpoint):
    old = start_remote()
    old.agent().write("tea")
    endpoint.dimensions = 300
    new = start_remote(old.data_dir)
    eventually(lambda: "changed this store's embedding model" in "".join(failures(old.agent(), "tea")))
    old.agent().write("coffee")
    eventually(lambda: owed(new) == 0)
    assert (new.agent().found("espresso"), old.agent().found("coffee")) == (["coffee"], ["coffee"])
    assert (models(new), endpoint.texts.count("coffee")) == ((1, 2), 1)
    assert ("hybrid" in search_modes(old), "hybrid" in search_modes(new)) == (False, True)


def test_an_old_models_vector_goes_even_where_no_new_one_may_be_made(start_remote, tmp_path):
    old = start_remote()
    old.agent().write("tea")
    (tmp_path / "policy.cedar").write_text("permit (principal, action, resource);")
    gateway = start_remote(old.data_dir, "two", policy=tmp_path / "policy.cedar")
    eventually(lambda: not indexed(gateway))


@pytest.mark.parametrize("change", ["purge", "revoke", "update"])
def test_a_change_during_embedding_is_not_undone(start_gateway, start_remote, endpoint, change):
    plain = start_gateway()
    ana = plain.agent()
    doomed, kept = ana.write("tea").id, ana.write("coffee").id
    endpoint.holds = lambda texts: "tea" in texts
    gateway = start_remote(plain.data_dir)
    assert endpoint.held.wait(30)
    patch = {"patch": {"sensitivity": "restricted"}} if change == "update" else {}
    assert ana.end(change, doomed, **patch).status == 200
    endpoint.released.set()
    assert eventually(lambda: indexed(gateway)) == {kept}


def test_two_workers_resume_where_a_killed_gateway_stopped(start_gateway, start_process, endpoint):
    plain = start_gateway()
    plain.agent().load(notes(plain.agent(), 100))
    flags = ("--embedding-model", "one", "--embedding-url", endpoint.url, "--embedding-timeout-seconds", "60")
    endpoint.holds = lambda texts: "note70" in texts
    killed = start_process(*flags, data_dir=plain.data_dir)
    assert endpoint.held.wait(30)
    killed.kill()
    done = indexed(plain)
    assert (len(done), owed(plain)) == (64, 36)
    endpoint.calls.clear()
    gateway = start_process(*flags, "--workers", "2", data_dir=plain.data_dir)
    endpoint.released.set()
    eventually(lambda: owed(gateway) == 0)
    assert set(endpoint.texts) == {f"note{number}" for number in range(64, 100)}
    assert models(plain) == (1, 100)
    eventually(lambda: "indexing has caught up" in "".join(gateway.log))
