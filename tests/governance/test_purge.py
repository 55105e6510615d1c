"""Gone means gone."""

import random

import pytest

from ..support.adapters import each_ledger
from ..support.agents import user
from ..support.servers import eventually

CONTENT_TABLES = ["catalog", "versions", "lineage", "owed", "content_records"]


@pytest.mark.parametrize("first", [None, "expire", "revoke", "delete"])
def test_a_purge_leaves_only_a_tombstone_and_the_audit_trail(gateway, ana, bo, first):
    memory_id = ana.write(derived_from=["document-1"]).id
    ana.patch(memory_id, content={"statement": "Ana likes coffee"})
    if first:
        ana.end(first, memory_id)
    assert ana.end("purge", memory_id, reason="asked").data == {
        "memory_id": memory_id,
        "state": "purged",
        "purged_at": gateway.clock.text(),
        "reason": "asked",
    }
    assert {table: gateway.sql(f"SELECT * FROM {table}") for table in CONTENT_TABLES} == {t: [] for t in CONTENT_TABLES}
    assert gateway.sql("SELECT DISTINCT body_hash FROM retries WHERE resolution != 'purged'") == [(None,)]
    assert (ana.get(memory_id).status, ana.found_with_expired("likes")) == (404, [])
    assert (ana.end("purge", memory_id).status, bo.end("purge", memory_id).status) == (200, 404)
    assert ana.events(target_memory_id=memory_id)[0]["action"] == "write"
    assert bo.write("written anew", memory_id=memory_id).data["resolution"] == "created"


def test_a_summary_does_not_outlive_its_source(gateway, ana, adapter):
    source = ana.write("Ana has zymurgitis").id
    summary = ana.write("In short: Ana has zymurgitis", derived_from=[source]).id
    digest = ana.write("Digest: zymurgitis", derived_from=[summary]).id
    ana.write("Ana likes tea")
    ana.patch(source, content={"statement": "Ana has mild zymurgitis"}, derived_from=[digest])
    assert bool(gateway.copies_of("zymurgit")) == (adapter != "memory")

    ana.call("purge", "erase-1", memory_id=source)
    assert ana.found_with_expired("Ana zymurgitis") == ["Ana likes tea"]
    events = ana.events(request_id="erase-1")
    assert [event["target_memory_id"] for event in events] == [summary, digest, source]
    assert events[-1]["lineage_refs"] == [summary, digest]
    eventually(lambda: not gateway.copies_of("zymurgit"))
    gateway.restart()
    assert [gateway.agent().get(memory_id).status for memory_id in (source, summary, digest)] == [404] * 3


@pytest.mark.parametrize("scope", ["user", "org"])
@each_ledger
def test_a_derivative_written_before_its_source_goes_with_it(ana, scope):
    summary = ana.write("summary", derived_from=["later"], scope=scope).id
    ana.end("purge", ana.write(memory_id="later").id)
    assert ana.get(summary).status == 404


@each_ledger
def test_a_slow_summariser_cannot_bring_a_purged_source_back(ana, bo):
    source = ana.write().id
    ana.end("purge", source)
    assert ana.write("summary", derived_from=[source]).refusal == (409, "source_purged")
    assert bo.write("unrelated", derived_from=[source]).status == 200


def test_a_late_retry_of_a_purge_spares_the_next_memory_under_that_id(ana):
    ana.write(memory_id="m1")
    assert [ana.call("purge", "p1", memory_id="m1").status for _ in range(2)] == [200, 200]
    ana.write(memory_id="m1")
    assert (ana.call("purge", "p1", memory_id="m1").refusal, ana.state("m1")) == ((409, "request_id_reused"), "active")
    assert ana.call("purge", "p2", memory_id="m1").status == 200


@each_ledger
def test_a_shared_source_takes_others_derivatives_without_naming_them_to_the_caller(ana, bo, admin):
    source = ana.write(scope="org").id
    derived = bo.write("Bo's note of it", derived_from=[source]).id
    ana.call("purge", "erase-1", memory_id=source)
    assert bo.get(derived).status == 404
    assert derived not in str(ana.entries())
    assert [event["target_memory_id"] for event in admin.events(request_id="erase-1")] == [derived, source]


@pytest.mark.parametrize("scope", ["user", "org"])
@each_ledger
def test_nobody_can_destroy_a_memory_by_purging_an_id_that_it_cites(gateway, ana, scope):
    cited = ana.write("from a handbook", derived_from=["handbook"], scope=scope).id
    bo = gateway.agent("bo", name="scraper")
    assert bo.end("purge", bo.write(memory_id="handbook", scope=scope).id).status == 200
    assert ana.state(cited) == "active"


@each_ledger
def test_purging_each_page_of_a_search_skips_nothing(ana, bo, admin):
    ana.load([ana.memory(f"note {n}") for n in range(125)])
    bo.write_many([bo.memory(f"note {n}") for n in range(3)])
    ids, token = [], ""
    while token is not None:
        page = admin.call("search", query="note", subject=user("ana"), limit=10, pagination_token=token).data
        for result in page["results"]:
            ids.append(admin.end("purge", result["memory"]["memory_id"]).data["memory_id"])
        token = page.get("next_token")
    assert (len(ids), len(set(ids)), ana.found("note"), len(bo.found("note"))) == (125, 125, [], 3)


def test_no_purged_word_is_left_in_any_file(start_gateway):
    gateway = start_gateway()
    ana, rng = gateway.agent(), random.Random(7)
    # Doomed and kept rows are interleaved, so that they share pages.
    words = [f"{'doomed' if n % 3 == 0 else 'kept'}{rng.getrandbits(48):x}" for n in range(900)]
    ids = ana.write_many([ana.memory(f"{word} " + "filler " * rng.randrange(400)) for word in words])
    assert gateway.files_holding("doomed")
    for memory_id in ids[::3]:
        ana.end("purge", memory_id)
    eventually(lambda: not gateway.files_holding("doomed"))
    assert len(ana.found(words[1])) == 1
