"""A disk that really is full, under the ledger, the audit sink or a backend."""

import json
import re
import shutil
import subprocess
from contextlib import suppress

import pytest

from ...erasure.helpers import PERSON, erase, reaches
from ...support.servers import clean_environment, eventually
from .books import Books
from .disk import MIB, Disk
from .marks import soak

says_full = re.compile("No space left on device|SQLITE_FULL|disk is full").search


@pytest.fixture
def disk(tmp_path):
    yield (disk := Disk(tmp_path / "disk"))
    disk.close()


def apart(disk, store):
    """The flags that put the backend alone on the disk."""
    place = {"file": "--file-storage-dir", "graph": "--graph-db-path"}[store]
    return "--adapter", store, place, disk.path / "store"


def write_until_refused(agent, kept):
    for number in range(len(kept), 2000):
        reply = agent.write(f"note {number}")
        if reply.status != 200:
            return reply
        kept.append(f"note {number}")
    pytest.fail("the disk never filled")


def assert_says_full(reply):
    assert (reply.status, reply.error["details"]["retryable"]) == (502, True)
    assert says_full(reply.error["message"]), reply.error


def check_books(disk, gateway, start_gateway, **options):
    """On a copy, by a gateway whose clock is past every lease."""
    gateway.stop()
    copy = shutil.copytree(disk.seen(gateway.data_dir), disk.path.parent / "copy")
    start_gateway(copy, **options)
    books = Books(copy)
    eventually(lambda: not books.unfinished())
    books.check_content()
    books.check_audit()


@pytest.mark.parametrize("store", ["sqlite", soak("file"), soak("graph")])
def test_under_the_whole_store(disk, start_gateway, store):
    gateway, kept = disk.start(disk.path / "data", "--adapter", store), ["note zymurgitis"]
    ana = gateway.agent()
    secret = ana.write(kept[0]).id
    disk.fill(leaving=MIB // 2)
    assert_says_full(write_until_refused(ana, kept))
    assert [gateway.readiness for _ in range(3)] == [503] * 3
    # What is left of the log may do for a few reads.
    eventually(lambda: ana.get(secret).status != 200)
    assert_says_full(ana.end("purge", secret))
    assert_says_full(ana.call("search", query="note"))
    assert gateway.http.get("/healthz").status_code == 200

    disk.make_room()
    assert gateway.readiness == 200
    assert sorted(ana.found("note", limit=1000)) == sorted(kept)
    assert ana.end("purge", secret).status == 200
    eventually(lambda: not gateway.files_holding("zymurgit"))

    disk.fill(leaving=MIB // 2)
    assert_says_full(write_until_refused(ana, kept))
    gateway.kill()
    disk.make_room()
    gateway.start()
    assert sorted(gateway.agent().found("note", limit=1000)) == sorted(kept[1:])
    check_books(disk, gateway, start_gateway, adapter=store)


def test_under_the_audit_sink(disk, tmp_path):
    sink, kept = disk.path / "audit.jsonl", []
    gateway = disk.start(tmp_path / "data", "--audit-log", sink)
    ana = gateway.agent()
    disk.fill(leaving=8192)
    # The sink has room for some of its events.
    results = ana.call("write/batch", items=[{"memory": ana.memory(f"note b{n}")} for n in range(40)]).data["results"]
    kept += [f"note b{n}" for n, result in enumerate(results) if result["status"] == "ok"]
    assert_says_full(write_until_refused(ana, kept))
    assert gateway.readiness == 503

    disk.make_room()
    assert gateway.readiness == 200
    assert sorted(ana.found("note", limit=1000)) == sorted(kept)
    last_word = {}
    for line in disk.seen(sink).read_text().splitlines():
        # One line was cut short.
        with suppress(ValueError):
            event = json.loads(line)
            last_word[event["event_id"]] = event
    standing = [event for event in last_word.values() if event["decision"]["reason_code"] != "not_committed"]
    assert len(standing) < len(last_word)
    assert standing == gateway.admin().events()

    # An empty file can be opened and synced on a full disk.
    disk.seen(sink).write_text("")
    disk.fill()
    assert gateway.readiness == 503
    assert_says_full(ana.write())


@pytest.mark.parametrize("store", ["file", soak("graph")])
def test_under_the_backend_alone(disk, tmp_path, store):
    gateway, kept = disk.start(tmp_path / "data", *apart(disk, store)), ["note first"]
    ana = gateway.agent()
    first = ana.write(kept[0]).id
    disk.fill(leaving=100_000)
    assert_says_full(write_until_refused(ana, kept))
    # Reads are still served, so the gateway should stay in a load balancer's rotation.
    assert (gateway.readiness, sorted(ana.found("note", limit=1000))) == (200, sorted(kept))
    purge = ana.end("purge", first)
    assert purge.status == 200 or (store, purge.refusal) == ("graph", (502, "purge_incomplete"))
    assert ana.get(first).status == 404

    disk.make_room()
    assert (ana.write("note last").status, ana.end("purge", first).status) == (200, 200)
    assert sorted(ana.found("note", limit=1000)) == sorted([*kept[1:], "note last"])
    eventually(lambda: subprocess.run(["grep", "-rqaF", "note first", disk.seen(disk.path)]).returncode == 1)


def test_a_scrub_with_no_room_is_not_called_done_and_takes_none_from_other_work(disk):
    gateway = disk.start(disk.path / "data", "--audit-log", disk.path / "audit.jsonl")
    bo, admin = gateway.agent("bo"), gateway.admin()
    bo.write_many([bo.memory("ballast", content={"filler": "x" * 500_000}) for _ in range(8)])
    bo.end("purge", bo.write("for the scrub that empties the log").id)
    eventually(lambda: not gateway.files_holding("for the scrub"))
    gateway.agent(PERSON).write("zymurgitis")
    disk.fill(leaving=2 * MIB)
    result = erase(admin).data
    assert (result["status"], set(reaches(result).values())) == ("pending", {"pending"})
    assert any("housekeeping will try again" in line and says_full(line) for line in gateway.log)
    eventually(lambda: disk.free > MIB, seconds=10)
    assert [bo.write(f"note {n}").status for n in range(10)] == [200] * 10

    disk.make_room()
    eventually(lambda: not (gateway.files_holding("zymurgit") or gateway.files_holding(PERSON)), seconds=60)
    eventually(lambda: erase(admin).data["status"] == "complete")


@pytest.mark.parametrize(
    ("store", "room"),
    [("sqlite", 100_000), soak("sqlite", 0), soak("file", 0), soak("graph", 0), soak("graph", 45_000)],
)
def test_a_first_start_says_so_and_leaves_nothing_in_the_way_of_the_next(disk, tmp_path, store, room):
    disk.fill(leaving=room)
    data_dir, flags = (disk.path / "data", ()) if store == "sqlite" else (tmp_path / "data", apart(disk, store))
    command = [*disk.memwarden, "serve", "--port", "0", "--data-dir", data_dir, *flags]
    refused = subprocess.run(command, capture_output=True, text=True, env=clean_environment(), timeout=60)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (2, 1), refused.stderr
    assert says_full(refused.stderr), refused.stderr
    disk.make_room()
    assert disk.start(data_dir, *flags).admin().write().status == 200
