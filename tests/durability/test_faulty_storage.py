"""Damage to the store, and a ledger that cannot be written."""

import json

import pytest

from ..support.servers import eventually


def test_one_damaged_record_is_reported_by_id_and_the_rest_are_served(gateway, ana, adapter):
    damaged = ana.write("tea", memory_id="damaged").id
    ana.write_many([ana.memory(f"tea number {n}") for n in range(3)])
    cut_short = "UPDATE content_records SET body = substr(body, 1, 40) WHERE memory_id = 'damaged'"
    store = gateway.gateway.services.router.adapter(adapter)
    if adapter == "memory":
        (bodies,) = store._bodies.values()
        bodies.update({key: body.replace('"tea"', '"gin"') for key, body in bodies.items()})
    elif adapter == "file":
        (path,) = [path for path in gateway.data_dir.rglob("*.json") if '"damaged"' in path.read_text()]
        path.write_text(path.read_text()[:40])
    elif adapter == "graph":
        store.database._writer.execute(cut_short)
    else:
        gateway.sql(cut_short)

    page = ana.call("search", query="tea", limit=3).data
    (failure,) = page["partial_failure"]["failed_backends"]
    assert (len(page["results"]), "'damaged'" in failure["message"]) == (3, True)
    assert ana.get(damaged).refusal == (502, "damaged_record")
    assert ana.end("purge", damaged).status == 200
    assert "partial_failure" not in ana.call("search", query="tea").data


def set_read_only(gateway, value):
    if gateway.settings.adapter == "postgres":
        gateway.sql(f"SET default_transaction_read_only = {value}")
    else:
        gateway.gateway.services.ledger.database._writer.execute(f"PRAGMA query_only = {value}")


def test_an_unwritable_ledger_refuses_everything_and_recovers_without_a_restart(gateway, ana):
    memory_id = ana.write().id
    set_read_only(gateway, "ON")
    for reply in (ana.write("lost"), ana.get(memory_id), ana.call("search", query="tea"), ana.get("absent")):
        assert (reply.refusal, reply.error["details"]["retryable"]) == ((502, "unavailable"), True)
    assert gateway.http.get("/readyz").status_code == 503
    set_read_only(gateway, "OFF")
    assert (gateway.http.get("/readyz").status_code, ana.found("lost tea")) == (200, ["Ana likes tea"])


def test_a_change_that_fails_does_not_take_its_commit_group_with_it(gateway, ana, adapter):
    gateway.sql(
        "ALTER TABLE catalog ADD fault int GENERATED ALWAYS AS (1 / (memory_id != 'm2')::int) STORED"
        if adapter == "postgres"
        else "CREATE TRIGGER bad BEFORE INSERT ON catalog WHEN new.memory_id = 'm2' BEGIN SELECT raise(FAIL, 'x'); END"
    )
    items = [{"memory": ana.memory(f"tea {n}", memory_id=f"m{n}")} for n in range(5)]
    results = ana.call("write/batch", items=items).data["results"]
    assert [result["status"] for result in results] == ["ok", "ok", "error", "ok", "ok"]
    assert sorted(ana.found("tea")) == ["tea 0", "tea 1", "tea 3", "tea 4"]
    assert sorted(event["decision"]["decision"] for event in ana.events(action="write")) == ["allow"] * 4 + ["deny"]


def test_the_sink_is_told_when_a_commit_fails_after_it_was_written(start_gateway, tmp_path):
    sink = tmp_path / "audit.jsonl"
    gateway = start_gateway(audit_log=sink)
    writer = gateway.gateway.services.ledger.database._writer
    # It does nothing while housekeeping has a transaction open.
    eventually(lambda: writer.execute("PRAGMA foreign_keys = ON").execute("PRAGMA foreign_keys").fetchall() == [(1,)])
    gateway.sql("CREATE TABLE fault (name REFERENCES meta DEFERRABLE INITIALLY DEFERRED)")
    gateway.sql("CREATE TRIGGER fault AFTER INSERT ON catalog BEGIN INSERT INTO fault VALUES ('absent'); END")
    assert gateway.agent().write().status == 502
    first, correction, _ = map(json.loads, sink.read_text().splitlines())
    assert (correction["event_id"], correction["decision"]["reason_code"]) == (first["event_id"], "not_committed")
    assert gateway.sql("SELECT * FROM catalog") == []


def test_readiness_follows_the_sink(start_gateway, tmp_path):
    sink = tmp_path / "audit.jsonl"
    gateway = start_gateway(audit_log=sink)
    sink.unlink()
    sink.mkdir()
    assert gateway.http.get("/readyz").status_code == 503
    sink.rmdir()
    assert gateway.http.get("/readyz").status_code == 200


@pytest.mark.parametrize(("pragma", "value"), [("synchronous", 2), ("journal_mode", "wal")])
def test_commits_are_synced_to_disk(start_gateway, pragma, value):
    assert start_gateway().sql(f"PRAGMA {pragma}") == [(value,)]
