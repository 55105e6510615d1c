"""What a removal leaves, and that deleting an empty user never takes a write with it."""

import asyncio
import threading

import httpx
import pytest

from memwarden_compliance.sandbox import Sandbox
from memwarden_compliance.wire import Wire
from memwarden_gateway.clock import system_clock

from ...compliance.helpers import schema
from ..helpers import failure_of

UNFINISHED = ("unavailable", True)


def derived(fake):
    return [text for texts in fake.summaries.values() for text in texts]


def is_user_deletion(method, path):
    return method == "DELETE" and "/users/" in path


def test_by_default_summaries_stay_and_the_receipt_says_so(drive, fake):
    store = drive()
    store.remove(store.add(store.record("walrus")))
    assert (fake.texts(), derived(fake)) == ([], ["walrus"])
    description = store.adapter.describe()
    assert description.erasure == "deleted_at_backend" and "does not do" in description.erasure_leaves


def test_the_last_removal_deletes_the_user_and_the_partition_can_be_used_again(drive, fake):
    store = drive(delete_empty_users=True)
    first, last = store.add(store.record("walrus"), store.record())
    store.remove([first])
    assert "walrus" in derived(fake)
    store.remove([last])
    assert (derived(fake), fake.users) == ([], {})
    assert len(store.fetch(store.add(store.record()))) == 1


def test_a_user_that_others_made_or_wrote_to_is_never_deleted(drive, fake):
    store = drive(delete_empty_users=True)
    handles = store.add(store.record())
    fake.seed("theirs", f"memwarden-{store.home}")
    fake.seed("a namesake's", f"memwarden-{store.other}")
    list(fake.episodes.values())[-1].clear()
    for partition in (store.home, store.other):
        store.remove(handles, partition)
    assert (len(fake.users), fake.texts()) == (2, ["theirs"])
    assert failure_of(store.add, store.record(partition=store.other)) == ("refused", False)


@pytest.mark.parametrize("step", range(1, 9))
def test_a_write_at_any_step_of_the_last_removal_is_kept(drive, fake, step):
    store, fake.delay = drive(delete_empty_users=True), 0
    handles, record = store.add(store.record()), store.record("kept")
    fake.requests.clear()
    reached = threading.Event()
    fake.after = lambda *_: len(fake.requests) >= step and reached.set()

    async def write():
        assert await asyncio.to_thread(reached.wait, 20)
        return await store.adding([record])

    _, written = store.together([store.removing(handles, store.home), write()])
    assert (list(store.fetch(written).values()), fake.texts()) == ([record.body], ["kept"])


def test_a_user_is_not_deleted_under_a_write_that_has_not_arrived(drive, fake, monkeypatch):
    store = drive(delete_empty_users=True)
    handles, add = store.add(store.record()), store.adapter._episodes.add

    async def add_late(graph, record):
        await store.removing(handles, store.home)
        return await add(graph, record)

    monkeypatch.setattr(store.adapter._episodes, "add", add_late)
    store.add(store.record("kept"))
    assert fake.texts() == ["kept"]


def test_nothing_is_written_to_a_user_whose_deletion_is_unfinished_even_after_a_restart(drive, fake):
    store, fake.delay = drive(delete_empty_users=True, wait_seconds=0), 0
    handles = store.add(store.record())
    fake.after = lambda *request: is_user_deletion(*request) and setattr(fake, "holds_deletions", True)
    assert failure_of(store.remove, handles) == UNFINISHED
    restarted = drive(wait_seconds=0)
    for each in (store, restarted):
        assert failure_of(each.add, each.record()) == UNFINISHED
    fake.after, fake.holds_deletions = None, False
    store.remove(handles)
    restarted.add(restarted.record("kept"))
    assert derived(fake) == fake.texts() == ["kept"]


def test_a_deletion_that_zep_fails_is_not_reported_as_done(drive, fake):
    store = drive(delete_empty_users=True)
    handles = store.add(store.record("walrus"))
    fake.after = lambda *request: is_user_deletion(*request) and setattr(fake, "fails_deletions", True)
    assert failure_of(store.remove, handles) == UNFINISHED
    fake.after, fake.fails_deletions = None, False
    assert derived(fake) == ["walrus"]
    store.remove(handles)
    assert derived(fake) == []


def test_a_user_deleted_by_somebody_else_is_made_again(drive, fake):
    store = drive()
    store.add(store.record())
    fake.users.clear()
    fake.episodes.clear()
    assert failure_of(store.add, store.record()) == UNFINISHED
    assert len(store.fetch(store.add(store.record()))) == 1


def test_a_purge_is_unfinished_until_zep_has_deleted_the_user(start_gateway, open_zep, fake):
    backend = open_zep(**fake.options, wait_seconds=0, delete_empty_users=True)
    gateway = start_gateway(adapter="zep", backend=backend, clock=system_clock)
    fake.delay = 0
    with httpx.Client(timeout=30, trust_env=False) as http:
        box = Sandbox(Wire(http, [gateway.url], schema), {}, ["one", "two"])
        box.ana.call("write", memory=box.ana.memory("x" * 10_001)).expect_error("MGP_INVALID_OBJECT")
        memory_id = box.ana.write("walrus")
        fake.holds_deletions = True
        reply = box.ana.call("purge", memory_id=memory_id)
        assert (reply.status, reply.body["error"]["details"]["retryable"]) == (502, True)
        assert (box.ana.found("walrus"), derived(fake)) == ([], ["walrus"])
        fake.holds_deletions = False
        box.ana.change("purge", memory_id)
    assert (derived(fake), fake.users) == ([], {})


def test_a_service_that_finds_nothing_at_all_has_confirmed_no_deletion(start_gateway, open_zep, fake):
    fake.delay = 0
    ana, new = (start_gateway(adapter="zep", backend=open_zep(**fake.options)).agent() for _ in range(2))
    memory_id = ana.write("Ana keeps a takahe").id
    fake.status = 404
    assert ana.end("purge", memory_id).refusal == (502, "purge_incomplete")
    assert new.call("search", query="takahe").status == 502
    fake.status = None
    assert ana.end("purge", memory_id).status == 200
    assert any(method == "DELETE" for method, *_ in fake.requests)
