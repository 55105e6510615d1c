"""Gateways with data folders of their own, as on several machines, over one database."""

import itertools
import json
import subprocess
import sys
import threading
from hashlib import sha256

import httpx
import pytest

from memwarden_gateway.ledger.verifying.verification import verify_postgres

from ..support.agents import in_parallel
from ..support.postgres import sql
from ..support.servers import clean_environment, eventually


@pytest.fixture
def start_pair(start_process, postgres_dsn, tmp_path):
    """Both start at once, on an empty database."""
    flags = ("--adapter", "postgres", "--postgres-dsn", postgres_dsn)
    return lambda: in_parallel(lambda name: start_process(*flags, data_dir=tmp_path / name), "ab")


@pytest.fixture
def start_machine(start_gateway, postgres_dsn):
    return lambda data_dir=None: start_gateway(data_dir, adapter="postgres", postgres_dsn=postgres_dsn)


def chain_problems(dsn):
    return [report.problem for report in verify_postgres(dsn)]


def test_two_gateways_lose_no_write_and_double_none(start_pair, postgres_dsn):
    gateways = start_pair()
    agents = [gateway.agent() for gateway in gateways]
    memory_id = agents[0].write().id

    def patch_own_key(side):
        return [agents[side].patch(memory_id, content={f"key{side}": n}).status for n in range(20)]

    assert in_parallel(patch_own_key, range(2)) == [[200] * 20] * 2
    for agent in agents:
        assert agent.get(memory_id).memory["content"] == {"statement": "Ana likes tea", "key0": 19, "key1": 19}

    for key in map(str, range(5)):
        hint = {"strategy": "dedupe", "dedupe_key": key}
        replies = in_parallel(lambda n, key=key, hint=hint: agents[n % 2].propose(f"once {key}", hint), range(20))
        assert sorted(reply.data["resolution"] for reply in replies) == ["created"] + ["deduped"] * 19

    retried = in_parallel(lambda n: agents[n % 2].call("write", "r1", candidate=agents[0].candidate("once")), range(8))
    assert len({reply.id for reply in retried}) == 1
    # A page token is signed with a key that both must hold.
    token = agents[0].call("search", query="once", limit=2).data["next_token"]
    assert len(agents[1].found("once", pagination_token=token)) == 4

    in_parallel(lambda n: gateways[n % 2].agent(tenant=f"tenant-{n % 5}").write().data, range(100))
    assert chain_problems(postgres_dsn) == [None] * 6


def test_what_a_killed_gateway_acknowledged_is_on_the_other(start_pair, postgres_dsn):
    doomed, survivor = start_pair()
    sent, acknowledged, numbers = [], {}, itertools.count()

    def write(gateway, number):
        ana = gateway.agent()
        return ana.call("write", f"r{number}", candidate=ana.candidate(f"note n{number}")).id

    def keep_writing():
        for number in itertools.islice(numbers, 900):
            sent.append(number)
            try:
                acknowledged[number] = write(doomed, number)
            except httpx.TransportError:
                return

    writers = [threading.Thread(target=keep_writing) for _ in range(16)]
    for writer in writers:
        writer.start()
    eventually(lambda: len(acknowledged) > 100)
    doomed.kill()
    for writer in writers:
        writer.join()

    ana = survivor.agent()
    stored = {result["memory"]["memory_id"] for result in ana.results("note", limit=1000)}
    assert len(sent) > len(acknowledged)
    assert stored >= set(acknowledged.values())
    retried = dict(zip(sent, in_parallel(lambda number: write(survivor, number), sent), strict=True))
    assert acknowledged.items() <= retried.items()
    assert len(ana.found("note", limit=1000)) == len(sent)
    assert chain_problems(postgres_dsn) == [None]


def test_a_running_gateways_admin_key_works_on_the_others_until_it_is_replaced(start_machine, postgres_dsn):
    def status(gateway, key):
        return gateway.agent("operator", key=key).get(secret).status

    a, b = start_machine(), start_machine()
    secret, old_key = a.agent().write().id, a.admin_key
    assert (old_key != b.admin_key, status(b, old_key), status(a, b.admin_key)) == (True, 200, 200)
    assert (status(a, old_key + "x"), a.copies_of(b.admin_key)) == (401, [])

    (a.data_dir / "admin.key").unlink()
    a.restart()
    assert [status(gateway, key) for key in (old_key, a.admin_key) for gateway in (a, b)] == [401, 401, 200, 200]


def test_the_key_of_a_gateway_that_vanished_lapses(start_machine, postgres_dsn):
    gateway = start_machine()
    until = "extract(epoch FROM now())::bigint + 3"
    lease = f"INSERT INTO memwarden.meta VALUES ('admin_key_lease_v1:x', %s || ' ' || {until})"
    sql(postgres_dsn, lease, sha256(b"theirs").hexdigest())
    for status in (404, 401):
        eventually(lambda status=status: gateway.agent(key="theirs").get("absent").status == status)


def test_a_tenant_does_not_wait_for_anothers_commit(start_machine):
    busy, other = start_machine(), start_machine()
    is_inside, may_leave = threading.Event(), threading.Event()
    work = busy.gateway.services.ledger.keep_books(lambda _: (is_inside.set(), may_leave.wait(15)), scope="acme")
    holding = threading.Thread(target=busy.run, args=[work])
    holding.start()
    assert is_inside.wait(15)
    same_tenant = threading.Thread(target=other.agent().write)
    assert (other.agent(tenant="globex").write().status, other.http.get("/readyz").status_code) == (200, 200)
    same_tenant.start()
    eventually(lambda: sql(busy.settings.postgres_dsn, "SELECT pid FROM pg_locks WHERE NOT granted"))
    assert holding.is_alive()
    may_leave.set()
    same_tenant.join()
    assert other.agent().found("tea") == ["Ana likes tea"]


def test_audit_verify_reads_the_database_that_a_flag_or_the_settings_name(start_machine, postgres_dsn, tmp_path):
    def verify(*flags, **variables):
        command = [sys.executable, "-m", "memwarden_gateway", "audit", "verify", "--json", *flags]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=clean_environment(**variables))
        return done.returncode, json.loads(done.stdout) if done.stdout else done.stderr

    status, message = verify("--postgres-dsn", postgres_dsn)
    assert (status, "holds no store" in message) == (2, True)
    gateway = start_machine()
    gateway.agent().write()
    assert verify("--postgres-dsn", postgres_dsn) == (0, [{"tenant": "acme", "events": 1, "problem": None}])
    gateway.sql("UPDATE audit_events SET details = NULL")
    gateway.is_tampered = True
    assert verify(MGP_ADAPTER="postgres", MGP_POSTGRES_DSN=postgres_dsn)[0] == 1
