"""What every adapter must do."""

import asyncio
import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import get_args

import pytest

from memwarden.protocol import RetrievalMode, ScoreKind
from memwarden_adapters import Adapter, Record

from ._driver import Driver
from ._search_suite import SearchTests

_BODIES = [
    '{"z": 1,  "a": 2}',
    '\t{\r\n"line": "ends"\r}\n',
    '{"numbers": [1.0, 1e3, -0.0, 0.10, 123456789012345678901234567890]}',
    '{"escapes": "\\u00e9 \\/ \\n \\\\ \\" \\ud83e\\udd5c"}',
    '{"raw": "\u00e9 e\u0301 花生 🥜 \u2028 \u0085 \ufeff \' %s $1 ? --"}',
]
_IDS = [
    "../x",
    "a/b",
    "a\\b",
    "CON",
    "Case",
    "case",
    " padded ",
    "007",
    "it's; --",
    "花生 🥜",
    "line\nbreak",
    "x" * 512,
]


def _bodies(handles: Sequence[str], records: Sequence[Record]) -> dict[str, str]:
    return {handle: record.body for handle, record in zip(handles, records, strict=True)}


class StorageTests:
    settle_seconds: float = 0
    """The longest that the backend takes to index a record, or to finish a removal."""

    @pytest.fixture
    def store(self, adapter: Adapter) -> Iterator[Driver]:
        with asyncio.Runner() as runner:
            driver = Driver(adapter, runner, self.settle_seconds)
            yield driver
            driver.close()

    def test_the_description_fits_a_manifest(self, store: Driver) -> None:
        description = store.adapter.describe()
        assert isinstance(description.backend_kind, str) and description.backend_kind
        assert description.retrieval_mode in get_args(RetrievalMode)
        assert description.score_kind in get_args(ScoreKind)

    def test_handles_are_distinct_strings_in_the_order_of_the_records(self, store: Driver) -> None:
        records = [store.record(partition=store.other if n % 3 == 1 else store.home) for n in range(6)]
        handles = store.add(*records)
        assert all(isinstance(handle, str) and handle for handle in handles)
        assert len(set(handles) - {handles[1], handles[4]}) == 4
        for handle, record in zip(handles, records, strict=True):
            assert store.fetch([handle], record.partition) == {handle: record.body}

    def test_bodies_come_back_byte_for_byte(self, store: Driver) -> None:
        records = [store.record(body=body) for body in _BODIES]
        expected = _bodies(store.add(*records), records)
        assert store.fetch(list(expected)) == expected
        assert {stored.handle: stored.body for stored in store.scan()} == expected

    def test_a_record_of_a_mebibyte_is_kept_whole_or_refused(self, store: Driver) -> None:
        def of_words(count: int) -> Record:
            text = f"{'filler ' * count}walrus"
            return store.record(text, body=json.dumps({"statement": text}))

        record = of_words(150_000)
        if store.is_refused(record):
            # Then the largest that it takes must be kept whole.
            refused = bisect_left(range(150_000), True, key=lambda count: store.is_refused(of_words(count)))
            assert refused, "a small record must not be refused"
            record = of_words(refused - 1)
        (handle,) = store.add(record)
        # Compared apart from the assert, or pytest would spend minutes on a diff.
        is_whole = store.fetch([handle]) == {handle: record.body}
        assert is_whole
        # One word at the end of a long text does not change its meaning.
        store.check_search([handle], "filler " * 20 if store.is_by_meaning else "walrus")

    def test_any_memory_id_is_kept_as_it_is(self, store: Driver) -> None:
        records = [store.record(memory_id=memory_id) for memory_id in _IDS]
        handles = store.add(*records)
        assert store.fetch(handles) == _bodies(handles, records)
        if store.has_search:
            assert {hit.handle: hit.memory_id for hit in store.search()} == dict(zip(handles, _IDS, strict=True))

    def test_versions_of_one_memory_are_separate_records(self, store: Driver) -> None:
        records = [store.record(memory_id="same", body="{}") for _ in range(2)]
        (old,), (new,) = (store.add(record) for record in records)
        assert store.fetch([old, new]) == {old: "{}", new: "{}"}
        store.remove([old])
        assert store.fetch([old, new]) == {new: "{}"}
        store.check_search([new])

    def test_a_record_with_no_text_is_kept(self, store: Driver) -> None:
        records = [store.record(text) for text in ("", " \n", "?!")]
        handles = store.add(*records)
        assert store.fetch(handles) == _bodies(handles, records)

    def test_empty_calls_do_nothing(self, store: Driver) -> None:
        handles = store.add(store.record())
        store.remove([])
        assert (store.add(), store.fetch([])) == ([], {})
        store.check_search([], partitions=[])
        assert list(store.fetch(handles)) == handles

    def test_a_partition_that_was_never_used_is_empty(self, store: Driver) -> None:
        handles = store.add(store.record(partition=store.other))
        store.remove(handles)
        assert (store.fetch(handles), store.scan()) == ({}, [])
        store.check_search([])
        # The gateway's readiness probe.
        assert store.fetch(["0"], "0") == {}

    def test_fetch_and_remove_stay_in_their_partition(self, store: Driver) -> None:
        foreign = store.record(partition=store.other)
        (handle,) = store.add(foreign)
        store.add(store.record())
        # A handle need only be unique in its partition, so it may name one of this partition's records too.
        assert foreign.body not in store.fetch([handle]).values()
        store.remove([handle])
        assert store.fetch([handle], store.other) == {handle: foreign.body}
        store.check_search([handle], partitions=[store.other])

    def test_scan_stays_in_its_partition(self, store: Driver) -> None:
        records = [store.record(partition=partition) for partition in (store.home, store.other, f"{store.home}00")]
        store.add(*records)
        assert [stored.key for stored in store.scan()] == [records[0].key]

    def test_an_absent_handle_is_left_out_and_is_no_error(self, store: Driver) -> None:
        gone, kept = store.add(store.record(), store.record())
        store.remove([gone])
        assert list(store.fetch([gone, kept])) == [kept]
        store.remove([gone, kept])
        assert store.fetch([gone, kept]) == {}

    def test_a_removed_record_leaves_the_index_and_the_scan(self, store: Driver) -> None:
        gone, kept = store.add(store.record(), store.record())
        store.check_search([gone, kept])
        store.remove([gone])
        store.check_search([kept])
        assert [stored.handle for stored in store.scan()] == [kept]

    def test_the_handle_of_a_removed_record_is_not_given_out_again(self, store: Driver) -> None:
        # The gateway repeats a removal that it could not confirm, which must not take a newer record.
        removed = store.add(store.record())
        store.remove(removed)
        assert store.add(store.record()) != removed

    def test_scan_lists_each_record_once_at_any_page_size(self, store: Driver) -> None:
        records = [store.record() for _ in range(250)]
        handles = store.add(*records)
        expected = sorted((handle, record.key, record.body) for handle, record in zip(handles, records, strict=True))
        for limit in (7, 125, 500):
            listed = sorted((stored.handle, stored.key, stored.body) for stored in store.scan(limit))
            assert len(listed) == len(expected), f"with pages of {limit}"
            assert listed == expected

    def test_find_handle_recovers_a_handle_from_its_key(self, store: Driver) -> None:
        records = [store.record() for _ in range(3)]
        handles = store.add(*records)
        store.remove(handles[:1])
        assert [store.run(store.adapter.find_handle(store.home, record.key)) for record in records] == [
            None,
            *handles[1:],
        ]
        assert store.run(store.adapter.find_handle(store.other, records[1].key)) is None

    def test_a_large_batch_is_added_fetched_and_removed_whole(self, store: Driver) -> None:
        records = [store.record() for _ in range(1100 if store.has_search else 2000)]
        handles = store.add(*records)
        fetched = store.fetch(handles)
        assert len(fetched) == len(records)
        assert fetched == _bodies(handles, records)
        store.remove(handles[1:])
        assert len(store.fetch(handles)) == 1
        store.check_search(handles[:1])

    def test_concurrent_calls_lose_nothing(self, store: Driver) -> None:
        async def add_after_a_removal(record: Record) -> str:
            doomed = await store.adding([store.record()])
            if store.has_search:
                await store.adapter.search(store.request("tea"))
            await store.adapter.fetch(store.home, doomed)
            await store.removing(doomed, store.home)
            return (await store.adding([record]))[0]

        records = [store.record() for _ in range(40)]
        handles = store.together([add_after_a_removal(record) for record in records])
        store.settle()
        assert store.fetch(handles) == _bodies(handles, records)
        store.check_search(handles, limit=100)
        assert sorted(stored.handle for stored in store.scan()) == sorted(handles)

    def test_a_scrub_of_an_idle_store_finishes_and_keeps_what_is_left(self, store: Driver) -> None:
        record = store.record()
        gone, kept = store.add(store.record(), record)
        store.remove([gone])
        assert any(store.run(store.adapter.scrub()) for _ in range(10))
        assert store.fetch([gone, kept]) == {kept: record.body}
        store.check_search([kept])


class AdapterSuite(StorageTests, SearchTests):
    """Subclass it as `Test...`, with a fixture `adapter`. Each test closes the adapter that it is given."""
