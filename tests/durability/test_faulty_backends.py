"""The promises hold when a backend fails, lies or stalls."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from memwarden_adapters import Description, Record

from ..support.searching import SearchingAdapter
from ..support.servers import eventually


class Faulty(SearchingAdapter):
    """Keeps its records across the gateway's restarts, as an outside service would."""

    def __init__(self, has_search=True):
        super().__init__()
        self.has_search = has_search
        self.faults = set()
        self.is_stalled = threading.Event()

    def describe(self):
        return Description(backend_kind="faulty", has_search=self.has_search)

    @property
    def search_point(self):
        """Where a search first calls it."""
        return "search" if self.has_search else "fetch"

    def bodies(self):
        return [body for partition in self._bodies.values() for body in partition.values()]

    async def _point(self, name):
        if f"fail {name}" in self.faults:
            raise ConnectionError("the vendor's message quotes the walrus")
        while f"stall {name}" in self.faults and not self.is_stalled.is_set():
            self.is_stalled.set()
            while f"stall {name}" in self.faults:
                await asyncio.sleep(0.005)

    async def add(self, records):
        await self._point("before add")
        handles = await super().add(records)
        await self._point("after add")
        return handles

    async def fetch(self, partition, handles):
        bodies = await super().fetch(partition, handles)
        await self._point("fetch")
        return bodies

    async def remove(self, partition, handles):
        await self._point("remove")
        if "ignore remove" not in self.faults:
            await super().remove(partition, handles)

    async def search(self, request):
        if "ignore partitions" in self.faults:
            request = replace(request, partitions=list(self._bodies), hidden=frozenset())
        hits = await super().search(request)
        await self._point("search")
        return hits


either_search = pytest.mark.parametrize("backend", [True, False], ids=["own search", "no search"], indirect=True)


@pytest.fixture
def backend(request):
    return Faulty(getattr(request, "param", True))


@pytest.fixture
def gateway(start_gateway, backend):
    return start_gateway(adapter="faulty", backend=backend)


def while_stalled(backend, point, stalled, meanwhile):
    backend.faults.add(f"stall {point}")
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(stalled)
        try:
            assert backend.is_stalled.wait(15)
            meanwhile()
        finally:
            backend.faults.clear()
        return reply.result()


def test_a_backend_holds_only_the_current_version_of_served_memories(backend, ana):
    memory_id = ana.write("first").id
    ana.patch(memory_id, content={"statement": "second"})
    assert ["second" in body for body in backend.bodies()] == [True]
    ana.end("revoke", memory_id)
    assert backend.bodies() == []


@pytest.mark.parametrize("point", ["before add", "after add"])
def test_a_failed_write_leaves_nothing_and_is_audited(gateway, backend, ana, point):
    backend.faults.add(f"fail {point}")
    reply = ana.write("walrus")
    assert reply.error["details"] == {"backend": "faulty", "reason": "ConnectionError", "retryable": True}
    assert ("walrus" in reply.text, backend.bodies(), gateway.sql("SELECT * FROM catalog")) == (False, [], [])
    assert ana.events()[0]["decision"]["decision"] == "deny"
    gateway.clock.advance(61)
    eventually(lambda: not gateway.sql("SELECT * FROM owed"))


@either_search
def test_an_orphan_is_never_served_and_is_removed_after_a_restart_but_nothing_else_is(gateway, backend, ana):
    ana.write("kept tea")
    (partition,) = backend._bodies
    gateway.run(backend.add([Record(partition=partition, key="0", memory_id="x", text="tea", body="not ours")]))
    backend.faults |= {"fail after add", "fail remove"}
    assert ana.write("orphan tea").status == 502
    assert (ana.found("tea"), len(backend.bodies())) == (["kept tea"], 3)
    gateway.restart()
    backend.faults.clear()
    gateway.clock.advance(61)
    eventually(lambda: not gateway.sql("SELECT * FROM owed"))
    assert ["orphan" in body for body in backend.bodies()] == [False, False]


@pytest.mark.parametrize("point", ["before add", "after add"])
def test_a_writer_that_outlasts_its_intent_starts_again(gateway, backend, ana, point):
    def reconcile():
        gateway.clock.advance(61)
        eventually(lambda: not gateway.sql("SELECT * FROM owed"))

    reply = while_stalled(backend, point, ana.write, reconcile)
    assert (ana.get(reply.id).data["consumable_text"], len(backend.bodies())) == ("Ana likes tea", 1)


@pytest.mark.parametrize("fault", ["ignore remove", "fail remove"])
@either_search
def test_a_purge_is_not_called_done_until_the_backend_has_stopped_serving(gateway, backend, ana, fault):
    source = ana.write().id
    ana.write("more tea", derived_from=[source])
    backend.faults.add(fault)
    for _ in ("before a restart", "after it"):
        reply = ana.end("purge", source)
        assert (reply.refusal, reply.error["details"]["retryable"]) == ((502, "purge_incomplete"), True)
        assert (ana.get(source).status, ana.found_with_expired("tea"), len(backend.bodies())) == (404, [], 2)
        gateway.restart()
    backend.faults.clear()
    gateway.clock.advance(5)
    eventually(lambda: not backend.bodies())
    assert ana.end("purge", source).data["state"] == "purged"


@either_search
def test_a_purge_reaches_an_earlier_version_whose_removal_was_still_owed(backend, ana):
    memory_id = ana.write().id
    backend.faults.add("fail remove")
    assert ana.patch(memory_id, content={"statement": "Ana likes coffee"}).status == 200
    assert (ana.found("tea"), len(backend.bodies())) == ([], 2)
    backend.faults.clear()
    assert (ana.end("purge", memory_id).status, backend.bodies()) == (200, [])


def test_an_update_that_loses_to_a_purge_leaves_no_copy(backend, ana):
    memory_id = ana.write().id
    reply = while_stalled(
        backend, "before add", lambda: ana.patch(memory_id, confidence=1), lambda: ana.end("purge", memory_id).data
    )
    assert (reply.status, backend.bodies()) == (404, [])


@pytest.mark.parametrize("operation", ["get", "search"])
@either_search
def test_a_read_does_not_answer_with_what_was_purged_while_it_ran(backend, ana, operation):
    memory_id = ana.write().id
    payload = {"memory_id": memory_id} if operation == "get" else {"query": "tea"}
    reply = while_stalled(
        backend, "fetch", lambda: ana.call(operation, **payload), lambda: ana.end("purge", memory_id).data
    )
    assert "likes" not in reply.text


@either_search
def test_a_search_does_not_miss_a_memory_that_is_updated_under_it(backend, ana):
    memory_id = ana.write().id
    found = while_stalled(
        backend, backend.search_point, lambda: ana.found("tea"), lambda: ana.patch(memory_id, confidence=1).data
    )
    assert found == ["Ana likes tea"]


def test_a_backend_that_ignores_partitions_leaks_nothing(gateway, backend, ana, bo):
    bo.write("Bo's tea")
    gateway.agent(tenant="globex").write("Globex's tea", memory_id="m1")
    ana.write("Ana's coffee", memory_id="m1")
    ana.write("lapsed tea", ttl_seconds=0)
    backend.faults.add("ignore partitions")
    assert ana.found("tea") == []


@either_search
def test_a_search_honours_its_timeout(backend, ana):
    ana.write()
    backend.faults.add(f"stall {backend.search_point}")
    assert ana.call("search", query="tea", timeout_ms=20).refusal == (502, "timeout")


def test_readiness_follows_the_backend(gateway, backend):
    backend.faults.add("fail fetch")
    assert [gateway.http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
    backend.faults.clear()
    assert gateway.http.get("/readyz").status_code == 200
