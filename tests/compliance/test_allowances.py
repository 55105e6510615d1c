"""A backend that is late, limited or searches by meaning passes, and still fails with a fault."""

import asyncio
from dataclasses import replace

import pytest

from memwarden import BackendError
from memwarden_adapters import Description, Hit
from memwarden_compliance.adapters import AdapterSuite
from memwarden_compliance.adapters._driver import Driver
from memwarden_gateway.clock import system_clock

from ..support.searching import SearchingAdapter
from . import broken_adapters as broken
from .faulty_gateway import on, transport
from .helpers import command, named, run, with_outcome


class Late(SearchingAdapter):
    """Late by a count of calls, so that no test depends on the machine's speed."""

    _searches_to_go = 0

    def __init__(self):
        super().__init__()
        self._doomed = {}

    async def add(self, records):
        self._searches_to_go = 2
        return await super().add(records)

    async def search(self, request):
        self._searches_to_go -= 1
        return [] if self._searches_to_go >= 0 else await super().search(request)

    async def remove(self, partition, handles):
        self._doomed.setdefault((partition, *handles), 2)

    async def fetch(self, partition, handles):
        for removal in list(self._doomed):
            self._doomed[removal] -= 1
            if self._doomed[removal] < 0:
                del self._doomed[removal]
                await super().remove(removal[0], removal[1:])
        return await super().fetch(partition, handles)


class ByMeaning(SearchingAdapter):
    """Finds everything in the partitions, and at most 100 of it."""

    def describe(self):
        return Description(backend_kind="near", retrieval_mode="semantic")

    async def search(self, request):
        hits = list(await super().search(replace(request, hidden=frozenset())))
        rest = {handle for name in request.partitions for handle in self._bodies.get(name, ())}
        hits += [Hit(handle=handle, memory_id=handle, score=0) for handle in rest - {hit.handle for hit in hits}]
        if min(len(hits), request.limit) > 100:
            request.failures.append(BackendError("At most 100."))
        return hits[: min(request.limit, 100)]


class KeepsQuiet(SearchingAdapter):
    async def search(self, request):
        return await super().search(replace(request, failures=[]))


class Limited(SearchingAdapter):
    def refusal(self, record):
        return "At most 70,000 characters." if len(record.body) > 70_000 else None


def suite_test(name, *kinds, settle=0):
    with asyncio.Runner() as runner:
        getattr(AdapterSuite(), f"test_{name}")(Driver(type("Mixed", kinds, {})(), runner, settle))


@pytest.mark.parametrize(
    ("name", "kind", "fault"),
    [
        ("a_removed_record_leaves_the_index_and_the_scan", Late, broken.LeavesTheIndexBehind),
        ("a_partition_that_was_never_used_is_empty", Late, broken.SearchesEveryPartition),
        ("a_removed_record_leaves_the_index_and_the_scan", ByMeaning, broken.LeavesTheIndexBehind),
        ("search_reads_the_text_and_returns_the_best_first", ByMeaning, broken.ReturnsTheWorstFirst),
        ("a_partition_that_was_never_used_is_empty", ByMeaning, broken.SearchesEveryPartition),
        ("a_record_of_a_mebibyte_is_kept_whole_or_refused", Limited, broken.CutsLongBodies),
    ],
)
def test_an_allowance_does_not_excuse_a_fault(name, kind, fault):
    settle = 1 if kind is Late else 0
    suite_test(name, kind, settle=settle)
    with pytest.raises(AssertionError):
        suite_test(name, kind, fault, settle=settle)


def test_lateness_is_allowed_only_on_request():
    with pytest.raises(AssertionError):
        suite_test("a_removed_record_leaves_the_index_and_the_scan", Late)


def test_a_cap_on_results_must_be_reported():
    suite_test("the_limit_applies_after_ranking_and_across_partitions", ByMeaning)
    with pytest.raises(AssertionError):
        suite_test("the_limit_applies_after_ranking_and_across_partitions", KeepsQuiet, ByMeaning)


def test_a_late_gateway_passes_only_with_time_to_settle(start_gateway):
    checks = named("a purged memory leaves search and is not found", "each ending is recorded under its own action")
    for settle, outcome in ((20, "passed"), (0, "failed")):
        gateway = start_gateway(adapter="late", backend=Late(), clock=system_clock)
        assert len(with_outcome(run(gateway.url, checks=checks[:1], settle=settle), outcome)) == 1
        assert not settle or run(gateway.url, checks=checks[1:], settle=settle).is_success


def test_a_late_index_cannot_hide_a_leak(start_gateway):
    def searches_as_the_writer(call):
        if call.operation == "write":
            writer.update(context=call.body["policy_context"])
            return call.forward()
        context = {**writer["context"], "requested_action": "search"}
        return replace(call, body={**call.body, "policy_context": context}, headers={}).forward()

    writer = {}
    gateway = start_gateway(adapter="late", backend=Late(), clock=system_clock)
    leaky = transport(gateway, on("write search", searches_as_the_writer))
    report = run(
        gateway.url, checks=named("a shared memory reaches its tenant and no further"), settle=20, transport=leaky
    )
    (message,) = with_outcome(report, "failed").values()
    assert "another tenant finds" in message


@pytest.mark.parametrize("seconds", ["-1", "601", "nan"])
def test_the_time_to_settle_is_bounded(start_gateway, seconds):
    done = command("--url", start_gateway(adapter="memory").url, "--settle", seconds)
    assert done.exit_code == 2 and "between 0 and 600" in done.output
