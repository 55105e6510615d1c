"""The real SDK against the fake, and against a live account if MEMWARDEN_LIVE_MEM0_KEY is set."""

import logging
import os
import secrets
import traceback

import pytest

from memwarden import BackendError
from memwarden_adapters.adoption import foreign_body

from ...erasure.helpers import erase, reaches
from ...support.servers import eventually
from .fake import KEY
from .helpers import HOME, SECRET, all_foreign, record, request

LIVE_KEY = os.environ.get("MEMWARDEN_LIVE_MEM0_KEY")


@pytest.fixture
def mem0(opened, fake):
    with opened(**fake.options) as adapter:
        yield adapter


@pytest.fixture
def gateway(start_gateway, fake):
    return start_gateway(adapter="mem0", backends={"mem0": fake.options})


def failure(run, call):
    with pytest.raises(BackendError) as raised:
        run(call)
    shown = "".join(traceback.format_exception(raised.value))
    assert SECRET not in shown and KEY not in shown
    return raised.value.details["reason"], raised.value.details["retryable"]


@pytest.mark.parametrize("account", ["fake", *(["live"] if LIVE_KEY else [])])
def test_equal_texts_stay_apart_from_write_to_removal(opened, run, fake, account):
    home = secrets.token_hex(16)
    records = [record(partition=home) for _ in range(2)]
    with opened(**(fake.options if account == "fake" else {"api_key": LIVE_KEY})) as mem0:
        handles = run(mem0.add(records))
        try:
            assert len(set(handles)) == 2
            assert [run(mem0.find_handle(home, each.key)) for each in records] == handles
            assert {each.key for each in run(mem0.scan(home, None, 500)).records} == {each.key for each in records}
            eventually(lambda: len(run(mem0.search(request("tea", partition=home)))) == 2, 60)
            run(mem0.remove(home, handles[:1]))
            assert run(mem0.fetch(home, handles)) == {handles[1]: records[1].body}
        finally:
            run(mem0.remove(home, handles))


@pytest.mark.parametrize("is_connected", [False, True])
@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (400, ("refused", False)),
        (401, ("unauthorized", False)),
        (413, ("over_limit", False)),
        (429, ("rate_limited", True)),
        (500, ("unavailable", True)),
        (504, ("timeout", True)),
    ],
)
def test_a_failure_has_a_reason_quotes_nothing_and_passes(mem0, run, fake, caplog, status, expected, is_connected):
    caplog.set_level(logging.DEBUG)
    if is_connected:
        run(mem0.check())
    fake.status = status
    absent = "00000000-0000-4000-8000-000000000000"
    calls = (mem0.add([record(SECRET)]), mem0.search(request(SECRET)), mem0.fetch(HOME, [absent]), mem0.check())
    assert [failure(run, call) for call in calls] == [expected] * 4
    assert SECRET not in caplog.text and KEY not in caplog.text
    fake.status = None
    run(mem0.check())


def test_a_wrong_key_fails_the_check(opened, run, fake):
    with opened(url=fake.url, api_key="wrong") as mem0:
        assert fake.requests == []
        assert failure(run, mem0.check()) == ("unauthorized", False)


def test_an_add_that_timed_out_is_sent_once_and_found_by_its_key(opened, run, fake):
    with opened(**fake.options, timeout_seconds=1) as mem0:
        run(mem0.check())
        fake.hangs = True
        assert failure(run, mem0.add([lost := record()])) == ("timeout", True)
        fake.hangs = False
        assert [run(mem0.find_handle(HOME, lost.key))] == list(fake.memories)


def test_no_handle_or_place_reaches_another_memory(mem0, run, fake):
    (ours,), theirs = run(mem0.add([record(partition="cd" * 16)])), fake.seed("Ana likes tea", user_id=HOME)
    handles = ["*", "", "..", "?user_id=*", "adopted:*", "adopted:", ours, f"adopted:{ours}", theirs]
    assert run(mem0.fetch(HOME, handles)) == {}
    run(mem0.remove(HOME, handles))
    assert run(mem0.search(request("tea", "user_id:"))) == run(mem0.scan(HOME, None, 10)).records == []
    assert [each for each in fake.requests if each[0] == "DELETE"] == []


def test_others_memories_are_listed_past_a_page_then_searched_and_removed(mem0, run, fake):
    for number in range(1001):
        fake.seed(f"tea {number}", user_id="ana")
    run(mem0.add([record("coffee")]))
    scopes = {"agent_id": ("agent", "x"), "run_id": ("session", "x"), "app_id": ("user", None)}
    ids = {field: fake.seed("walrus", **{field: "x"}) for field in scopes}
    listed, total = run(all_foreign(mem0, 500))
    by_id = {each.memory_id: each for each in listed}
    assert len(listed) == len(by_id) == total == 1004
    for field, owner in scopes.items():
        found = by_id[f"mem0-{ids[field]}"]
        assert (found.owner_kind, found.owner) == owner
        hits = run(mem0.search(request("walrus", found.place)))
        assert [(hit.handle, hit.memory_id) for hit in hits] == [(found.handle, found.memory_id)]
        assert run(mem0.fetch("0", [found.handle])) == {found.handle: foreign_body("walrus")}
        run(mem0.remove("0", [found.handle]))
    assert len(fake.memories) == 1002
    assert len(run(mem0.search(deep := request("tea", "user_id:ana", limit=4000)))) == 1000
    assert [each.details["reason"] for each in deep.failures] == ["over_limit"]


def test_a_later_format_is_not_misread(mem0, run, fake):
    (handle,) = run(mem0.add([record()]))
    fake.memories[handle]["metadata"]["memwarden_format"] = "2"
    assert failure(run, mem0.fetch(HOME, [handle])) == ("unknown_format", False)


def test_a_gateway_starts_while_mem0_is_down_and_recovers(start_gateway, fake):
    fake.stop()
    ana = start_gateway(adapter="mem0", backends={"mem0": fake.options}).agent()
    error = ana.write().error
    assert (error["code"], error["details"]["retryable"]) == ("MGP_BACKEND_ERROR", True)
    fake.start()
    assert ana.write().id and ana.found("tea") == ["Ana likes tea"]


def test_a_write_that_mem0_cut_short_is_refused_and_taken_back(gateway, fake):
    fake.metadata_cut_at = 100
    assert gateway.agent().write().error["details"]["reason"] == "bad_reply"
    eventually(lambda: not fake.memories)


def test_a_write_past_the_set_limit_is_refused_unsent(start_gateway, fake):
    ana = start_gateway(adapter="mem0", backends={"mem0": {**fake.options, "max_record_bytes": 2000}}).agent()
    assert "2,000 bytes" in ana.write("tea " * 300).error["message"]
    assert not fake.memories


def test_a_purge_is_owed_while_mem0_still_serves_the_record(gateway, fake):
    ana = gateway.agent()
    memory_id = ana.write().id
    fake.ignores_deletes = True
    assert ana.end("purge", memory_id).error["details"]["retryable"]
    assert ana.found("tea") == [] and fake.memories
    fake.ignores_deletes = False
    gateway.clock.advance(60)
    eventually(lambda: not fake.memories)


def test_an_erasure_takes_adopted_memories_and_claims_no_more_than_deletion(gateway, fake):
    fake.seed("Ana likes tea", user_id="ana")
    kept = fake.seed("Bo likes tea", user_id="bo")
    assert gateway.admin().call("ext/adopt", owners=["ana"]).data["items"][0]["outcome"] == "adopted"
    gateway.agent("ana").write("Ana brews tea")
    assert set(gateway.agent("ana").found("tea")) == {"Ana likes tea", "Ana brews tea"}
    assert gateway.agent("bo").found("tea") == []
    assert reaches(erase(gateway.admin(), "ana").data)["mem0"] == "deleted_at_backend"
    assert list(fake.memories) == [kept]
