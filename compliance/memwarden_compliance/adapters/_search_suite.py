"""What an adapter must also do if it has a search of its own."""

import math

from ._driver import Driver

_SYNTAX = [
    '"',
    "'; --",
    "%",
    "_",
    "*",
    "\\",
    "(",
    "AND",
    "NOT",
    "a:b",
    "{x}",
    "$1 %s ?",
    "& | !",
    "花生 🥜",
    "x" * 5000,
]


class SearchTests:
    def test_text_and_queries_are_never_read_as_syntax(self, store: Driver) -> None:
        store.require_search()
        records = [store.record(f"tea {syntax}") for syntax in _SYNTAX]
        records = [record for record in records if len(record.text) < 100 or not store.is_refused(record)]
        handles = store.add(*records)
        for record, handle in zip(records, handles, strict=True):
            found, where = store.found(record.text), f"with {record.text[:24]!r} as the query"
            if store.is_by_meaning:
                # The others share one word with the query, and may be too far from it in meaning.
                assert set(found) <= set(handles) and len(set(found)) == len(found), where
                assert handle in found or store.may_stop_short(record.text), where
            else:
                assert sorted(found) == sorted(handles), where

    def test_search_covers_the_partitions_asked_for_and_no_other(self, store: Driver) -> None:
        store.require_search()
        partitions = {"home": store.home, "other": store.other, "longer": f"{store.home}00"}
        store.add(*(store.record(memory_id=name, partition=partition) for name, partition in partitions.items()))
        assert [hit.memory_id for hit in store.search()] == ["home"]
        assert sorted(hit.memory_id for hit in store.search(partitions=[store.home, store.other])) == ["home", "other"]

    def test_search_reads_the_text_and_returns_the_best_first(self, store: Driver) -> None:
        store.require_search()
        texts = ["green tea", "black coffee", "green tea with jasmine", "mint tea"]
        handles = store.add(*(store.record(text) for text in texts))
        hits = store.search("jasmine tea")
        scores = [hit.score for hit in hits]
        assert [hit.handle for hit in hits[:1]] == [handles[2]]
        assert scores == sorted(scores, reverse=True) and all(map(math.isfinite, scores))
        assert {hit.handle for hit in hits} <= set(handles)
        if store.adapter.describe().retrieval_mode == "lexical":
            assert sorted(hit.handle for hit in hits) == sorted([handles[0], handles[2], handles[3]])

    def test_the_limit_applies_after_ranking_and_across_partitions(self, store: Driver) -> None:
        store.require_search()
        records = [store.record("plain tea", partition=store.other if n % 2 else store.home) for n in range(130)]
        records[65] = store.record("jasmine tea", memory_id="best", partition=store.other)
        store.add(*records)
        both = [store.home, store.other]
        assert [hit.memory_id for hit in store.search("jasmine tea", partitions=both, limit=1)] == ["best"]
        for limit, count in ((7, 7), (120, 120), (1000, 130)):
            ids = [hit.memory_id for hit in store.search(partitions=both, limit=limit)]
            assert 7 <= len(ids) == len(set(ids)) <= count
            assert len(ids) == count or store.may_stop_short(partitions=both, limit=limit)

    def test_other_partitions_do_not_use_up_the_limit(self, store: Driver) -> None:
        store.require_search()
        crowd = [store.record(partition=store.other) for _ in range(20)]
        handles = store.add(*crowd[:10], store.record("tea among many other words"), *crowd[10:])
        assert store.found(limit=1) == [handles[10]]

    def test_hidden_handles_never_make_a_page_look_like_the_last(self, store: Driver) -> None:
        store.require_search()
        *hidden, visible = store.add(*(store.record() for _ in range(5)), store.record("tea among many other words"))
        found = store.found(limit=2, hidden=frozenset(hidden))
        # An adapter may ignore `hidden`. It must not drop those hits after applying the limit.
        assert found == [visible] or len(found) == 2
        assert visible in store.found(hidden=frozenset(hidden))
