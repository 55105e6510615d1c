"""Zep's limits, its failures, and the episodes that others wrote."""

import asyncio

import pytest

from memwarden import BackendError
from memwarden_adapters.adoption import foreign_body
from memwarden_adapters.interface import AdapterUnavailable

from ..helpers import failure_of
from .fake import KEY


def others(store, limit=50):
    found, cursor = [], None
    while True:
        page = store.run(store.adapter.foreign(cursor, limit))
        assert len(page.records) <= limit
        found += page.records
        if (cursor := page.cursor) is None:
            return found


def test_opening_needs_a_usable_key_and_makes_no_call(open_zep, fake, monkeypatch):
    for options, said in (({}, "needs a key"), ({"api_key": "é"}, "header"), ({"api_key": "k", "x": 1}, "no such")):
        with pytest.raises(AdapterUnavailable, match=said):
            open_zep(url=fake.url, **options)
    monkeypatch.setenv("ZEP_API_KEY", "outranked")
    monkeypatch.setenv("MGP_ZEP_API_KEY", KEY)
    adapter = open_zep(url=f"{fake.url}/api/v4/")
    assert fake.requests == []
    with asyncio.Runner() as runner:
        runner.run(adapter.check())
        runner.run(adapter.close())


def test_a_partition_is_one_user_and_facts_are_derived_from_the_text_alone(drive, fake):
    store, second_process = drive(), drive()
    store.together([each.adding([each.record("tea")]) for each in (store, second_process) * 3])
    assert [user["user_id"] for user in fake.users.values()] == [f"memwarden-{store.home}"]
    assert list(fake.summaries.values()) == [["tea"] * 6]


def test_the_limits_are_exact_and_named(drive):
    store = drive(max_record_characters=100)
    largest = store.record("花" * 10_000, body="1" * 100)
    assert store.adapter.refusal(largest) is None
    assert list(store.fetch(store.add(largest)).values()) == [largest.body]
    assert "10,000" in store.adapter.refusal(store.record("花" * 10_001))
    assert "100 characters" in store.adapter.refusal(store.record(body="1" * 101))


def test_a_body_that_zep_cuts_fails_the_write_and_is_taken_back(drive, fake):
    store, fake.metadata_cut_at = drive(), 64
    assert failure_of(store.add, store.record(body="1" * 65)) == ("over_limit", False)
    assert fake.texts() == []


def test_a_write_is_fetched_before_it_is_indexed(drive, fake):
    store, fake.delay = drive(), 3600
    assert len(store.fetch(store.add(store.record()))) == 1
    assert store.found() == []


def test_a_search_has_a_floor_and_says_when_zep_cut_it_short(drive, fake):
    store, fake.delay = drive(), 0
    store.add(*(store.record() for _ in range(51)))
    for query, limit, count, said in (
        ("walrus", 200, 0, []),
        ("tea", 50, 50, []),
        ("tea", 51, 50, ["50"]),
        ("tea " * 100 + "x", 5, 5, ["400"]),
    ):
        request = store.request(query, limit=limit)
        assert len(store.run(store.adapter.search(request))) == count
        assert [word for each in request.failures for word in each.message.split() if word.isdigit()] == said


def test_searching_empty_partitions_costs_a_request_each_and_makes_no_user(drive, fake):
    store = drive()
    store.add(store.record())
    fake.requests.clear()
    store.found(partitions=[store.home, "aa", "bb"])
    assert (len(fake.requests), len(fake.users)) == (3, 1)


@pytest.mark.parametrize(
    ("status", "expected"),
    [(400, ("refused", False)), (401, ("unauthorized", False)), (500, ("unavailable", True)), (504, ("timeout", True))],
)
def test_a_failure_is_tried_once_and_quotes_nothing(drive, fake, status, expected):
    store = drive()
    store.add(store.record())
    fake.status, fake.requests = status, []
    with pytest.raises(BackendError) as raised:
        store.add(store.record("walrus"))
    assert (raised.value.details["reason"], raised.value.details["retryable"]) == expected
    assert "walrus" not in repr(raised.value) and len(fake.requests) == 1
    assert failure_of(store.run, store.adapter.check()) == expected


def test_a_rate_limit_is_waited_out_only_if_it_is_short(drive, fake):
    store = drive()
    store.add(store.record("first"))
    fake.rate_limited = 1
    store.add(store.record("second"))
    fake.rate_limited, fake.retry_after = 1, 60
    assert failure_of(store.add, store.record("third")) == ("rate_limited", True)
    assert fake.texts() == ["first", "second"]


def test_an_add_whose_reply_is_lost_leaves_one_episode_that_can_be_found(drive, fake):
    store = drive()
    record = store.record()
    fake.after = lambda _, path: path.endswith("/episodes") and fake.stop()
    assert failure_of(store.add, record) == ("unavailable", True)
    assert failure_of(store.run, store.adapter.check()) == ("unavailable", True)
    fake.start()
    restarted = drive()
    handle = restarted.run(restarted.adapter.find_handle(store.home, record.key))
    assert (restarted.fetch([handle]), fake.texts()) == ({handle: record.body}, ["tea"])


def test_a_record_in_a_newer_format_is_not_misread(drive, fake):
    store = drive()
    (handle,) = store.add(store.record())
    next(iter(fake.episodes.values()))[handle]["metadata"]["memwarden_format"] = 2
    assert failure_of(store.fetch, [handle]) == ("unknown_format", False)


def test_every_episode_of_others_is_listed_once_and_nothing_changes(drive, fake):
    store = drive()
    store.add(store.record("ours"))
    owners = [*(f"user-{n}" for n in range(52)), *["ana"] * 5, None]
    expected = {f"zep-{fake.seed(f'note {n}', owner)}": (owner, f"note {n}") for n, owner in enumerate(owners)}
    fake.requests.clear()
    listed = others(store, limit=2)
    assert len(listed) == len(expected) and all(each.created_at.tzinfo for each in listed)
    assert {each.memory_id: (each.owner, each.text) for each in listed} == expected
    assert all(path.endswith("/list") for _, path in fake.requests)


def test_an_adopted_episode_is_fetched_found_and_removed_where_it_is(drive, fake):
    store = drive(delete_empty_users=True)
    fake.seed("green tea", "ana")
    (adopted,) = others(store)
    assert store.fetch([adopted.handle]) == {adopted.handle: foreign_body("green tea")}
    assert store.found() == []
    (hit,) = store.search(adopted_places=[adopted.place])
    assert (hit.handle, hit.memory_id) == (adopted.handle, adopted.memory_id)
    store.remove([adopted.handle])
    assert (fake.texts(), [user["user_id"] for user in fake.users.values()]) == ([], ["ana"])


def test_a_handle_reaches_only_the_kind_of_episode_that_it_was_made_for(drive, fake):
    store = drive()
    (ours,) = store.add(store.record("ours"))
    (graph,) = fake.graphs
    handles = [fake.seed("theirs", f"memwarden-{store.home}"), f"{graph}/{ours}", f"{graph}/", "*", "../.."]
    store.remove(handles)
    assert (store.fetch(handles), store.found("theirs"), fake.texts()) == ({}, [], ["ours", "theirs"])
