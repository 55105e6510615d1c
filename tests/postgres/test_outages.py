"""A server that stops, crashes or freezes, and a gateway that freezes."""

import os
import signal
import threading

import psycopg
import pytest

from memwarden_adapters.sql.postgres import connecting, links
from memwarden_gateway.ledger.verifying.verification import verify_postgres

from ..support.agents import in_parallel
from ..support.postgres import PASSWORD, PostgresServer, sql
from ..support.servers import eventually


@pytest.fixture(scope="module")
def server():
    """Not the one that other tests share."""
    server = PostgresServer()
    yield server
    server.destroy()


@pytest.fixture
def dsn(server):
    return server.create_database()


def assert_unavailable(gateway, memory_id):
    ana = gateway.agent()
    calls = [lambda: ana.write("lost"), lambda: ana.get(memory_id), lambda: ana.call("search", query="tea")] * 6
    for reply in in_parallel(lambda call: call(), calls):
        assert (reply.status, reply.error["details"]["retryable"], PASSWORD in reply.text) == (502, True, False)
    assert [gateway.http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]


def test_readiness_follows_the_server_and_the_gateway_recovers_without_a_restart(server, dsn, start_process):
    gateway = start_process("--adapter", "postgres", "--postgres-dsn", dsn, "--log-level", "debug")
    ana = gateway.agent()
    memory_id = ana.write().id
    for abruptly in (False, True):
        server.stop(abruptly=abruptly)
        try:
            assert_unavailable(gateway, memory_id)
        finally:
            server.start()
        eventually(lambda: gateway.http.get("/readyz").status_code == 200)
        assert in_parallel(lambda _: ana.found("lost tea"), range(20)) == [["Ana likes tea"]] * 20
    gateway.stop()
    log = "".join(gateway.log)
    assert (gateway.process.returncode, "storage failed" in log, PASSWORD in log) == (0, True, False)
    assert [report.problem for report in verify_postgres(dsn)] == [None]


def test_connections_that_died_while_idle_fail_no_request(server, dsn, start_gateway):
    ana = start_gateway(adapter="postgres", postgres_dsn=dsn).agent()
    in_parallel(lambda n: ana.get(ana.write().id), range(20))
    others = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
    assert len(sql(dsn, f"SELECT pg_terminate_backend(pid, 5000) FROM ({others}) AS gateway")) >= 2
    assert in_parallel(lambda n: ana.get(ana.write().id).status, range(20)) == [200] * 20


def test_requests_do_not_hang_on_a_server_that_has_frozen(server, dsn, start_gateway):
    gateway = start_gateway(adapter="postgres", postgres_dsn=f"{dsn}?connect_timeout=2")
    memory_id = gateway.agent().write().id
    with psycopg.connect(dsn, autocommit=True) as observer:
        os.kill(server.process.pid, signal.SIGSTOP)
        frozen = [server.process.pid]
        try:
            others = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
            frozen += [pid for (pid,) in observer.execute(others)]
            for pid in frozen:
                os.kill(pid, signal.SIGSTOP)
            assert_unavailable(gateway, memory_id)
        finally:
            for pid in frozen:
                os.kill(pid, signal.SIGCONT)
    eventually(lambda: gateway.http.get("/readyz").status_code == 200)
    assert gateway.agent().found("lost tea") == ["Ana likes tea"]


@pytest.mark.parametrize("moment", ["between statements", "inside a batch"])
def test_a_frozen_gateway_loses_its_locks_and_its_change(start_gateway, postgres_dsn, monkeypatch, moment):
    if moment == "between statements":
        monkeypatch.setitem(connecting._SETTINGS, "idle_in_transaction_session_timeout", "1s")
    else:
        monkeypatch.setattr(links, "SILENCE_SECONDS", 1)
    frozen, other = (start_gateway(adapter="postgres", postgres_dsn=postgres_dsn) for _ in range(2))
    is_frozen, thaw, outcomes = threading.Event(), threading.Event(), []

    def rows():
        yield from [(f"half done {n}", "x" * 10_000) for n in range(20)]
        is_frozen.set()
        thaw.wait(60)

    def freeze(session):
        batch = rows() if moment == "inside a batch" else list(rows())
        session._connection.executemany("INSERT INTO meta VALUES (%s, %s)", batch)

    def commit():
        with pytest.raises(Exception, match="ledger is unavailable"):
            frozen.run(frozen.gateway.services.ledger.keep_books(freeze))
        outcomes.append("refused")

    committing = threading.Thread(target=commit)
    committing.start()
    assert is_frozen.wait(15)
    try:
        assert other.agent().write().status == 200
    finally:
        thaw.set()
    committing.join()
    assert (outcomes, other.copies_of("half done"), frozen.agent().found("tea")) == (["refused"], [], ["Ana likes tea"])
