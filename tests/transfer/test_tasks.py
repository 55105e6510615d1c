"""Tasks run by themselves, belong to their creator, survive a crash, and expire."""

import json

import pytest

from memwarden import BackendError
from memwarden_adapters.memory import MemoryAdapter

from ..support.adapters import each_ledger, every_adapter
from ..support.agents import user
from ..support.servers import eventually
from .helpers import ids, outcome, start_task, statements, states

pytestmark = each_ledger


@pytest.mark.parametrize("operation", ["export", "sync"])
def test_a_page_is_the_same_from_a_task(ana, operation):
    ana.end("purge", ana.write().id)
    ana.write(), ana.write(), ana.write()
    accepted = ana.call(operation, "r1", execution_mode="async", limit=2, include_inactive=True).data["task"]
    assert (accepted["status"], accepted["operation"], accepted["request_id"]) == ("pending", operation, "r1")
    task = outcome(ana, accepted["task_id"])
    assert (task["status"], task["progress"], task["total"]) == ("completed", 2, 2)
    whole = ana.call(operation, include_inactive=True).data["memories"]
    rest = ana.call(operation, pagination_token=task["result"]["next_token"], include_inactive=True).data["memories"]
    assert task["result"]["memories"] + rest == whole


@every_adapter
def test_a_task_runs_without_being_polled(gateway, ana):
    memories = [ana.memory(f"tea {n}") for n in range(600)]
    task_id = start_task(ana, "import", memories=memories)
    gateway.clock.advance(1)
    eventually(lambda: len(ana.exported(limit=1000)) == 600, 60)
    task = outcome(ana, task_id)
    assert (task["progress"], task["result"]) == (600, {"memory_ids": ids(memories), "written_count": 600})
    assert gateway.sql("SELECT count(*) FROM content_records WHERE partition LIKE 'queued-%'") == [(0,)]


def test_a_result_is_shown_under_the_policy_of_the_moment(ana, admin):
    names = ["raised", "revoked", "purged", "kept"]
    for name in names:
        ana.write(f"secret {name}", memory_id=name)
    task_id = start_task(ana, "export")
    assert ids(outcome(ana, task_id)["result"]["memories"]) == names
    ana.patch("raised", sensitivity="confidential"), ana.end("revoke", "revoked"), ana.end("purge", "purged")
    for poller in (ana, admin):
        assert statements(outcome(poller, task_id)["result"]["memories"]) == ["***", "secret kept"]
    last = admin.entries()[-1]
    assert (last["operation"], last["role"], last["disclosed"]) == (
        "tasks/get",
        "admin",
        {"raised": "masked", "kept": "raw"},
    )
    assert task_id not in json.dumps(admin.entries())


def test_a_task_belongs_to_its_creator(start_gateway):
    gateway = start_gateway(api_key="k")
    anonymous, keyed, admin = gateway.agent(), gateway.agent(key="k"), gateway.admin()
    elsewhere = gateway.admin(headers={"MGP-Tenant-Id": "globex"})
    for creator, strangers in ((anonymous, [keyed]), (keyed, [anonymous]), (admin, [anonymous, keyed])):
        task_id = start_task(creator, "export")
        for verb in ("get", "cancel"):
            codes = {caller.task(verb, task_id).error["code"] for caller in [*strangers, elsewhere]}
            assert codes == {"MGP_TASK_NOT_FOUND"}
            assert gateway.agent(key="wrong").task(verb, task_id).status == 401
        assert outcome(creator, task_id)["status"] == outcome(admin, task_id)["status"] == "completed"
    assert sum(event["decision"]["decision"] == "deny" for event in admin.events()) == 20


def test_a_cancel_sent_at_once_wins_and_a_late_one_changes_nothing(gateway, ana):
    task_id = start_task(ana, "import", memories=[ana.memory("unwanted")])
    cancelled = ana.task("cancel", task_id, reason="mistake").data["task"]
    gateway.clock.advance(60)
    assert (cancelled["status"], cancelled["message"], cancelled["progress"]) == ("cancelled", "mistake", 0)
    assert (outcome(ana, task_id), ana.exported()) == (cancelled, [])
    assert gateway.sql("SELECT count(*) FROM content_records") == [(0,)]
    done = outcome(ana, start_task(ana, "import", memories=[ana.memory()]))
    assert ana.task("cancel", done["task_id"]).data["task"] == done


def test_an_import_task_is_checked_whole_first(gateway, ana):
    memories = [ana.memory() for _ in range(700)] + [ana.memory(subject=user("bo"))]
    task = outcome(ana, start_task(ana, "import", memories=memories))
    assert (task["status"], task["progress"], task["result"]) == ("failed", 0, None)
    assert (task["error"]["code"], task["error"]["details"]["index"]) == ("MGP_SCOPE_VIOLATION", 700)
    assert (ana.exported(), gateway.sql("SELECT count(*) FROM content_records")) == ([], [(0,)])


@every_adapter
def test_a_purge_reaches_a_queued_import(gateway, ana):
    doomed, kept = ana.memory("zanzibar"), ana.memory("kept")
    ana.load([doomed])
    task_id = start_task(ana, "import", memories=[doomed, kept])
    ana.end("purge", doomed["memory_id"])
    assert gateway.sql("SELECT count(*) FROM content_records WHERE body LIKE '%zanzibar%'") == [(0,)]
    assert outcome(ana, task_id)["result"]["memory_ids"] == ids(ana.exported()) == ids([kept])


def test_a_tasks_own_purge_spares_what_it_writes_later(start_gateway):
    ana = start_gateway().agent()
    ana.write("old", memory_id="x")
    filler = [ana.memory(backend_ref={"mgp_state": "expired"}) for _ in range(500)]
    memories = [
        ana.memory(memory_id="x", backend_ref={"mgp_state": "purged"}),
        *filler,
        ana.memory("new", memory_id="x"),
    ]
    assert outcome(ana, start_task(ana, "import", memories=memories))["status"] == "completed"
    assert statements(ana.exported()) == ["new"]


def test_a_retried_request_gets_the_same_task(ana):
    memories = [ana.memory()]
    assert start_task(ana, "import", "r1", memories=memories) == start_task(ana, "import", "r1", memories=memories)


def test_a_task_expires_after_a_day(gateway, ana):
    task_id = outcome(ana, start_task(ana, "import", memories=[ana.memory()]))["task_id"]
    gateway.clock.advance(24 * 3600 - 1)
    assert ana.task("get", task_id).status == 200
    gateway.clock.advance(1)
    assert ana.task("get", task_id).error["code"] == "MGP_TASK_NOT_FOUND"
    eventually(lambda: gateway.sql("SELECT task_id FROM tasks UNION SELECT task_id FROM task_items") == [])


class FailsAfterOneCall(MemoryAdapter):
    calls_left = 1

    async def add(self, records):
        self.calls_left -= 1
        if self.calls_left < 0:
            raise BackendError("down", {"retryable": True})
        return await super().add(records)


@pytest.mark.parametrize(("ending", "stored"), [("cancelled", 500), ("completed", 800)])
def test_progress_is_what_has_been_stored_through_an_outage(start_gateway, ending, stored):
    backend = FailsAfterOneCall()
    gateway = start_gateway(adapter="faulty", backend=backend)
    ana = gateway.agent()
    task_id = start_task(ana, "import", memories=[ana.memory() for _ in range(800)])
    eventually(lambda: ana.task("get", task_id).data["task"]["progress"] == 500 and backend.calls_left < 0)
    assert (ana.task("get", task_id).data["task"]["status"], len(ana.exported(limit=1000))) == ("running", 500)
    if ending == "cancelled":
        ana.task("cancel", task_id)
    backend.calls_left = 99
    gateway.clock.advance(10)
    task = outcome(ana, task_id)
    assert (task["status"], task["progress"], len(ana.exported(limit=1000))) == (ending, stored, stored)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_another_process_finishes_a_task_after_kill_9(start_process, store):
    first = start_process("--adapter", store)
    ana = first.agent()
    memories = [ana.memory(f"tea {n}") for n in range(4000)]
    task_id = start_task(ana, "import", memories=memories)
    eventually(lambda: ana.call("export", limit=1).data["memories"], 60)
    first.kill()
    second = start_process("--adapter", store)
    admin = second.admin()
    task = outcome(second.agent(), task_id)
    assert (task["status"], task["result"]["memory_ids"]) == ("completed", ids(memories))
    stored = admin.exported(limit=1000)
    assert sorted(states(stored)) == sorted((name, "active") for name in ids(memories))
    steps = [event["result_count"] for event in admin.events(request_id=task["request_id"]) if "result_count" in event]
    assert steps == [500] * 8


def test_a_purge_reaches_an_id_that_is_only_queued(start_gateway):
    gateway = start_gateway()
    ana = gateway.agent()
    task_id = start_task(ana, "import", memories=[ana.memory(memory_id="a"), ana.memory(memory_id="b")])
    assert (gateway.agent("bo").end("purge", "b").status, ana.end("purge", "a").status) == (404, 200)
    assert outcome(ana, task_id)["result"]["memory_ids"] == ids(ana.exported()) == ["b"]


def test_a_later_tombstone_cancels_a_memory_in_an_earlier_step(start_gateway):
    ana = start_gateway().agent()
    ana.write("old", memory_id="x")
    filler = [ana.memory(backend_ref={"mgp_state": "expired"}) for _ in range(500)]
    memories = [
        ana.memory("other", memory_id="x"),
        *filler,
        ana.memory(memory_id="x", backend_ref={"mgp_state": "purged"}),
    ]
    assert (outcome(ana, start_task(ana, "import", memories=memories))["status"], ana.exported()) == ("completed", [])


class KeepsRecords(MemoryAdapter):
    is_stubborn = True

    async def remove(self, partition, handles):
        if not self.is_stubborn:
            await super().remove(partition, handles)


def test_an_imported_purge_is_not_done_until_the_backend_confirms_it(start_gateway):
    backend = KeepsRecords()
    gateway = start_gateway(adapter="faulty", backend=backend)
    ana = gateway.agent()
    gone = [ana.memory(memory_id=ana.write().id, backend_ref={"mgp_state": "purged"})]
    task_id = start_task(ana, "import", memories=gone)
    for _ in range(2):
        assert ana.task("get", task_id).data["task"]["status"] == "running"
        gateway.clock.advance(3)
    assert ana.load(gone).refusal == (502, "purge_incomplete")
    backend.is_stubborn = False
    assert ana.load(gone).status == 200
    assert outcome(ana, task_id)["status"] == "completed"
