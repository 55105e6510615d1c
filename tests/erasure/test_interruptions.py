"""An erasure that is cut short says so, and finishes by itself."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from memwarden_adapters.graph import GraphAdapter
from memwarden_gateway.ledger.verifying.verification import verify_store

from ..durability.test_faulty_backends import Faulty
from ..support.servers import eventually
from .helpers import PERSON, erase, reaches, rows_holding


class FailsMidway(Faulty):
    removals_left = None

    async def remove(self, partition, handles):
        if self.removals_left == 0:
            raise ConnectionError
        await super().remove(partition, handles)
        self.removals_left = self.removals_left and self.removals_left - 1


@pytest.fixture
def backend():
    return FailsMidway()


@pytest.fixture
def gateway(start_gateway, backend):
    return start_gateway(adapter="faulty", backend=backend)


def test_a_backend_that_fails_midway_leaves_it_pending_until_the_gateway_has_finished(gateway, backend, bo, admin):
    her = gateway.agent(PERSON)
    for start in (0, 625):
        her.load([her.memory(f"note {n}") for n in range(start, start + 625)])
    bo.write_many([bo.memory(f"note {n}") for n in range(3)])
    backend.removals_left = 1
    result = erase(admin).data
    assert (result["status"], result["counts"]["memories"], len(backend.bodies())) == ("pending", 1250, 753)
    assert reaches(result["receipt"]["document"]) == {"ledger": "bytes_gone", "faulty": "pending"}
    assert (admin.found("note", subject=her.subject), rows_holding(gateway, PERSON)) == ([], [])

    backend.removals_left = None
    gateway.restart()
    gateway.clock.advance(3)
    eventually(lambda: gateway.sql("SELECT * FROM owed") == [])
    result = erase(gateway.admin()).data
    assert (result["status"], result["counts"]["memories"], len(backend.bodies())) == ("complete", 1250, 3)
    assert reaches(result)["faulty"] == "deleted_at_backend"


@pytest.mark.parametrize("purged_before", [False, True])
def test_a_backend_that_keeps_serving_a_deleted_record_is_not_called_confirmed(gateway, backend, admin, purged_before):
    her = gateway.agent(PERSON)
    memory_id = her.write("zymurgitis", memory_id=f"{PERSON}/1").id
    backend.faults.add("ignore remove")
    if purged_before:
        assert her.end("purge", memory_id).refusal == (502, "purge_incomplete")
    assert [reaches(erase(admin).data)["faulty"] for _ in range(2)] == ["pending", "pending"]
    assert rows_holding(gateway, PERSON) == []
    assert (her.get(memory_id).status, her.found("zymurgitis"), len(backend.bodies())) == (404, [], 1)
    backend.faults.clear()
    gateway.clock.advance(3)
    eventually(lambda: not backend.bodies())
    eventually(lambda: erase(admin).data["status"] == "complete")


def test_the_subject_is_hidden_and_others_are_answered_while_a_backend_stalls(gateway, backend, bo, admin):
    her = gateway.agent(PERSON)
    memory_id = her.write().id
    backend.faults.add("stall remove")
    with ThreadPoolExecutor(1) as pool:
        erasing = pool.submit(erase, admin)
        try:
            assert backend.is_stalled.wait(15)
            assert (her.get(memory_id).status, her.found("tea"), bo.write().status) == (404, [], 200)
            her.write("written meanwhile")
        finally:
            backend.faults.clear()
    assert (erasing.result().data["counts"]["memories"], rows_holding(gateway, PERSON)) == (2, [])


def test_a_removal_that_comes_late_gets_a_scrub_of_its_own(start_gateway, monkeypatch):
    gateway = start_gateway(adapter="graph")
    ana = gateway.agent()
    memory_id = ana.write("zymurgitis").id
    with monkeypatch.context() as patch:
        patch.setattr(GraphAdapter, "remove", lambda *_: Faulty()._point("nothing"))
        assert ana.end("purge", memory_id).refusal == (502, "purge_incomplete")
        eventually(lambda: not gateway.sql("SELECT * FROM meta WHERE name = 'scrub_owed'"))
    assert gateway.files_holding("zymurgit")
    gateway.clock.advance(3)
    eventually(lambda: not gateway.files_holding("zymurgit"))


def test_it_finishes_by_itself_after_a_kill(start_process):
    gateway = start_process("--adapter", "graph")
    her = gateway.agent(PERSON)
    her.load([her.memory(f"zymurgitis {n}") for n in range(300)])

    def unfinished():
        with closing(sqlite3.connect(gateway.data_dir / "memwarden.db")) as ledger:
            return ledger.execute("SELECT * FROM erasures WHERE work IS NOT NULL").fetchall()

    # The backend's write lock keeps the erasure from getting past its first commit.
    with closing(sqlite3.connect(gateway.data_dir / "graph.db")) as graph, ThreadPoolExecutor(1) as pool:
        graph.execute("BEGIN IMMEDIATE")
        erasing = pool.submit(erase, gateway.admin())
        eventually(unfinished)
        gateway.kill()
    assert isinstance(erasing.exception(), httpx.TransportError)
    assert gateway.files_holding("zymurgit")
    gateway.start()
    assert gateway.admin().exported(include_inactive=True) == []
    eventually(lambda: not (gateway.files_holding("zymurgit") or gateway.files_holding(PERSON)), seconds=60)
    assert [report.problem for report in verify_store(gateway.data_dir)] == [None]
    assert erase(gateway.admin()).data["counts"]["memories"] == 300
