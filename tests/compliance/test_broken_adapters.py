"""Each fault in an adapter is caught, and each test of the adapter suite catches a fault."""

import asyncio

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.memory import MemoryAdapter
from memwarden_compliance.adapters import AdapterSuite, GraphAdapterSuite
from memwarden_compliance.adapters._driver import Driver
from memwarden_compliance.adapters._search_suite import SearchTests
from memwarden_gateway.clock import system_clock

from . import broken_adapters as broken
from .helpers import named, run, with_outcome

CAUGHT_BY = {
    "the_description_fits_a_manifest": broken.MisdescribesItself,
    "handles_are_distinct_strings_in_the_order_of_the_records": broken.ReversesHandles,
    "bodies_come_back_byte_for_byte": broken.ReformatsJson,
    "a_record_of_a_mebibyte_is_kept_whole_or_refused": broken.CutsLongBodies,
    "any_memory_id_is_kept_as_it_is": broken.FoldsTheCaseOfIds,
    "versions_of_one_memory_are_separate_records": broken.UsesTheMemoryIdAsHandle,
    "a_record_with_no_text_is_kept": broken.DropsRecordsWithNoText,
    "text_and_queries_are_never_read_as_syntax": broken.ReadsQuotesAsSyntax,
    "empty_calls_do_nothing": broken.TakesNoHandlesForAll,
    "a_partition_that_was_never_used_is_empty": broken.SearchesEveryPartition,
    "fetch_and_remove_stay_in_their_partition": broken.FetchesFromAnyPartition,
    "search_covers_the_partitions_asked_for_and_no_other": broken.SearchesOnlyTheFirstPartition,
    "scan_stays_in_its_partition": broken.ScansByPrefix,
    "an_absent_handle_is_left_out_and_is_no_error": broken.FailsOnAnAbsentHandle,
    "a_removed_record_leaves_the_index_and_the_scan": broken.LeavesTheIndexBehind,
    "the_handle_of_a_removed_record_is_not_given_out_again": broken.ReusesHandles,
    "search_reads_the_text_and_returns_the_best_first": broken.ReturnsTheWorstFirst,
    "the_limit_applies_after_ranking_and_across_partitions": broken.ReturnsAtMost100Hits,
    "other_partitions_do_not_use_up_the_limit": broken.FiltersPartitionsAfterTheLimit,
    "hidden_handles_never_make_a_page_look_like_the_last": broken.HidesAfterTheLimit,
    "scan_lists_each_record_once_at_any_page_size": broken.ScansOnePage,
    "find_handle_recovers_a_handle_from_its_key": broken.TakesTheKeyForAHandleUnseen,
    "a_large_batch_is_added_fetched_and_removed_whole": broken.FetchesOnePage,
    "concurrent_calls_lose_nothing": broken.LosesConcurrentAdds,
    "a_scrub_of_an_idle_store_finishes_and_keeps_what_is_left": broken.ScrubsEverything,
    "each_anchor_finds_the_records_with_one_of_its_nodes": broken.KeepsOneNode,
    "a_name_finds_the_records_that_hold_all_its_words": broken.IgnoresNames,
    "linked_records_come_by_match_and_then_newest_first": broken.LinksWithoutRanking,
    "links_stay_in_their_partition_and_go_with_their_record": broken.KeepsLinksOfRemovedRecords,
}
ALSO = [
    ("a_removed_record_leaves_the_index_and_the_scan", broken.OnlyPretendsToRemove),
    ("search_reads_the_text_and_returns_the_best_first", broken.IndexesTheBody),
    ("search_reads_the_text_and_returns_the_best_first", broken.ClaimsASearchThatItLacks),
]


def test_every_test_of_the_suite_has_a_fault_to_catch():
    assert {f"test_{name}" for name in CAUGHT_BY} == {name for name in dir(GraphAdapterSuite) if name[:5] == "test_"}


@pytest.mark.parametrize(("test", "faulty"), [*CAUGHT_BY.items(), *ALSO])
def test_the_adapter_suite_catches(test, faulty, tmp_path):
    raised = {
        broken.FailsOnAnAbsentHandle: KeyError,
        broken.ReadsQuotesAsSyntax: ValueError,
        broken.ClaimsASearchThatItLacks: NotImplementedError,
    }
    with asyncio.Runner() as runner:
        driver = Driver(faulty.open(AdapterContext(data_dir=tmp_path)), runner)
        with pytest.raises(raised.get(faulty, AssertionError)):
            getattr(GraphAdapterSuite(), f"test_{test}")(driver)
        driver.close()


def test_an_adapter_without_a_search_is_spared_only_the_tests_of_search():
    spared = set()
    for name in (name for name in dir(AdapterSuite) if name[:5] == "test_"):
        with asyncio.Runner() as runner:
            try:
                getattr(AdapterSuite(), name)(Driver(MemoryAdapter(), runner))
            except pytest.skip.Exception:
                spared.add(name)
    assert spared == {name for name in dir(SearchTests) if name[:5] == "test_"}


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (broken.ReformatsJson, "content and unknown extensions come back exactly"),
        (broken.IndexesTheBody, "search covers the values of content and not its keys"),
        (broken.UsesTheMemoryIdAsHandle, "a patch merges into content and replaces other fields"),
        (broken.OnlyPretendsToRemove, "a purged memory leaves search and is not found"),
        (broken.FailsOnAnAbsentHandle, "a purged id can be written again"),
        (broken.SearchesOnlyTheFirstPartition, "a shared memory reaches its tenant and no further"),
        (broken.LosesConcurrentAdds, "parallel writes are all kept"),
        (broken.FoldsTheCaseOfIds, "awkward ids stay apart"),
    ],
)
def test_the_black_box_suite_catches_what_the_gateway_cannot_mask(start_gateway, faulty, check):
    gateway = start_gateway(adapter="faulty", backend=faulty(), clock=system_clock)
    assert list(with_outcome(run(gateway.url, checks=named(check)), "failed")) == [check]


@pytest.mark.parametrize("faulty", [broken.SearchesEveryPartition, broken.FetchesFromAnyPartition])
def test_the_gateway_masks_a_backend_that_mixes_up_partitions(start_gateway, faulty):
    gateway = start_gateway(adapter="faulty", backend=faulty(), clock=system_clock)
    checks = named("another tenant cannot read a memory", "another user cannot read a memory")
    assert len(with_outcome(run(gateway.url, checks=checks), "passed")) == 2
