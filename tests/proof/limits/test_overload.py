"""What does not fit is refused at once, the probes still answer, and a slow client cannot keep its place."""

import json
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from memwarden import MGPClient, PolicyContextBuilder, RetryConfig
from memwarden_gateway.http.admission import PROBES

from ...support.agents import in_parallel
from ...support.servers import eventually
from .doors import CHUNKED, Door, Wire, all_doors, ask, chunk
from .processes import MIB, OPEN_FILES, REQUESTS

SEARCH, HEALTH = Door("POST", "/mgp/search"), Door("GET", "/healthz")


def shed_count(gateway):
    lines = gateway.http.get("/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if 'status="503"' in line)


def fill(stack, gateway):
    """Each request is under way once it has been told to go on."""
    for _ in range(REQUESTS):
        wire = stack.enter_context(Wire(gateway.url)).start(SEARCH, {"Content-Length": 9, "Expect": "100-continue"})
        assert b" 100 " in wire.socket.recv(100)


def test_every_door_sheds_when_full_and_the_client_gets_through_afterwards(narrow):
    caller, ana = PolicyContextBuilder("bot", subject_id="ana", tenant_id="shed"), narrow.agent(tenant="shed")
    with ThreadPoolExecutor(1) as pool, MGPClient(narrow.url) as client:
        with ExitStack() as stack:
            fill(stack, narrow)
            for door in [*all_doors(), Door("GET", "/console"), Door("GET", "/mgp/capabilities")]:
                answer = ask(narrow.url, door, {})
                assert (answer.status, answer.headers["retry-after"]) == (503, "1") and "max_requests" in answer.text
            assert ana.write().error["details"]["retryable"]
            assert [narrow.http.get(path).status_code for path in PROBES] == [200] * 3
            before = shed_count(narrow)
            writing = pool.submit(client.write_memory, caller.build("write"), ana.memory())
            eventually(lambda: shed_count(narrow) > before)
        assert [writing.result().data.memory.memory_id] == [memory["memory_id"] for memory in ana.exported()]


def test_a_stalled_ledger_does_not_grow_the_commit_queue(narrow):
    ana = narrow.agent(tenant="stalled")
    before = shed_count(narrow)
    with ThreadPoolExecutor(1) as pool:
        with closing(sqlite3.connect(narrow.data_dir / "memwarden.db")) as other_writer:
            other_writer.execute("BEGIN IMMEDIATE")
            writing = pool.submit(in_parallel, lambda number: ana.write(f"fact {number}").status, range(40), 40)
            eventually(lambda: shed_count(narrow) == before + 40 - REQUESTS)
        assert sorted(writing.result()) == [200] * REQUESTS + [503] * (40 - REQUESTS)
    assert len(ana.exported()) == REQUESTS


def test_a_crowd_of_clients_that_retry_writes_each_memory_once(narrow):
    caller, ana = PolicyContextBuilder("bot", subject_id="ana", tenant_id="crowd"), narrow.agent(tenant="crowd")
    with MGPClient(narrow.url, retry=RetryConfig(max_attempts=8)) as client:
        in_parallel(lambda n: client.write_candidate(caller.build("write"), ana.candidate(f"fact {n}")), range(60), 60)
    assert len(ana.exported()) == 60


def test_waits_for_audit_events_leave_room_for_other_requests(narrow):
    admin, most = narrow.admin(tenant="followed"), REQUESTS // 4
    admin.write()
    before = shed_count(narrow)

    def follow(_):
        return admin.call("ext/audit/tail", after=1, action="write", wait_seconds=60)

    with ThreadPoolExecutor(1) as pool:
        following = pool.submit(in_parallel, follow, range(most + 3))
        eventually(lambda: shed_count(narrow) == before + 3)
        assert admin.write("news").status == 200
        assert sorted(reply.status for reply in following.result()) == [200] * most + [503] * 3
    assert follow(None).status == 200


def test_a_tenant_cannot_queue_tasks_without_end(start_gateway):
    # The clock stands still, so no task comes due.
    gateway = start_gateway(max_requests=3)
    ana = gateway.agent()
    tasks = [ana.call("export", execution_mode="async").data["task"]["task_id"] for _ in range(2)]
    load = {"memories": [ana.memory()], "request_id": "again", "execution_mode": "async"}
    assert ana.load(**load).status == 202
    assert ana.call("export", execution_mode="async").refusal == (503, "overloaded")
    assert ana.load([ana.memory()], execution_mode="async").refusal == (503, "overloaded")
    assert ana.load(**load).status == gateway.agent(tenant="other").call("export", execution_mode="async").status == 202
    ana.task("cancel", tasks[0])
    assert ana.call("export", execution_mode="async").status == 202


def test_large_bodies_share_one_allowance(usual):
    """Twenty of them would not fit under the process's cap."""
    request = json.dumps(usual.agent().envelope("search", {"query": "tea"})).encode()
    start = chunk(request.ljust(30 * MIB))
    with ExitStack() as stack:
        wires = [stack.enter_context(Wire(usual.url)).start(SEARCH, CHUNKED, start) for _ in range(20)]
        assert usual.agent().found("tea") is not None
        answers = [wire.send(chunk(b"")) and wire.answer() for wire in wires]
    assert sorted(answer.status for answer in answers) == [200] * 2 + [503] * 18
    assert answers[-1].details["retryable"] and answers[-1].details["limit"] == 64 * MIB
    assert ask(usual.url, SEARCH, CHUNKED, start + chunk(b"")).status == 200


def test_requests_cannot_be_pipelined_without_end(usual):
    with Wire(usual.url) as wire:
        wire.send(wire.head(HEALTH, {}) * 20 + wire.head(HEALTH, {"Connection": "close"}))
        assert wire.rest().count(b"HTTP/1.1 200") == 21
    with Wire(usual.url) as wire:
        wire.pour(wire.head(HEALTH, {}) * 1000, 20 * MIB)


def test_silent_connections_make_way_before_the_files_run_out(narrow):
    with ExitStack() as stack:
        silent = [stack.enter_context(Wire(narrow.url)) for _ in range(OPEN_FILES)]
        answer = silent[0].answer()
        assert (answer.status, answer.headers["retry-after"], answer.details["limit"]) == (503, "1", OPEN_FILES // 2)
        assert ask(narrow.url, Door("GET", "/readyz"), {}).status == narrow.agent().write().status == 200


def test_slow_senders_are_cut_off_at_every_door(impatient):
    with ExitStack() as stack:
        silent, in_head, refused = (stack.enter_context(Wire(impatient.url)) for _ in range(3))
        in_head.send(b"GET /healthz HTTP/1.1\r\nPadding: ")
        assert refused.start(SEARCH, {"Content-Length": 2**40}).answer().status == 413
        doors = [door for door in all_doors() if not door.path.startswith("/console") or "sign-in" in door.path]
        in_body = [stack.enter_context(Wire(impatient.url)).start(door, {"Content-Length": 9999}) for door in doors]
        dripping = [in_head, refused, *in_body]
        eventually(lambda: not any([wire.send(b"a") for wire in dripping]), 60)  # noqa: C419
        assert silent.rest() == refused.rest() == b""
        for wire in (in_head, *in_body):
            answer = wire.answer()
            assert (answer.status, answer.details["setting"]) == (408, "client_timeout_seconds")


def test_a_slow_reader_is_cut_off_but_not_a_steady_sender_or_a_long_wait(impatient):
    admin = impatient.admin("ana")
    get = json.dumps(admin.envelope("get", {"memory_id": admin.write("tea " * 125_000).id})).encode()
    search = json.dumps(impatient.agent("bo").envelope("search", {"query": "q"})).encode()
    with Wire(impatient.url) as reader, ThreadPoolExecutor(1) as pool:
        reader.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        reader.send((reader.head(Door("POST", "/mgp/get"), {"Content-Length": len(get)}) + get) * 30)
        reader.socket.recv(1)
        wait = json.dumps(admin.envelope("ext/audit/tail", {"after": 10**6, "action": "revoke", "wait_seconds": 2}))
        tail = Door("POST", "/mgp/ext/audit/tail"), {"Content-Length": len(wait), **admin.headers}, wait.encode()
        waiting = pool.submit(ask, impatient.url, *tail)
        with Wire(impatient.url) as sender:
            sender.start(SEARCH, CHUNKED, chunk(search))
            while not waiting.done():
                sender.send(chunk(b" " * 65536))
                time.sleep(0.02)
            sender.send(chunk(b""))
            assert sender.answer().status == waiting.result().status == 200
        assert len(reader.rest()) < 30 * 500_000
