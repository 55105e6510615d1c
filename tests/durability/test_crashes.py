"""Acknowledged means kept: real processes, really killed."""

import itertools
import json
import threading

import httpx

from memwarden_adapters.sql.database import read_only
from memwarden_gateway.ledger.verifying.verification import verify_chains, verify_store

from ..support.agents import in_parallel
from ..support.servers import eventually


def chain_problems(gateway):
    return [report.problem for report in verify_store(gateway.data_dir)]


def test_every_acknowledged_write_survives_kill_9_and_no_retry_doubles(start_process):
    gateway, sent, acknowledged, numbers = start_process(), [], {}, itertools.count()
    ana = gateway.agent()

    def write(number):
        return ana.call("write", f"r{number}", candidate=ana.candidate(f"note n{number}")).id

    def keep_writing():
        for number in itertools.islice(numbers, 2000):
            sent.append(number)
            try:
                acknowledged[number] = write(number)
            except httpx.TransportError:
                return

    for kills in range(1, 4):
        writers = [threading.Thread(target=keep_writing) for _ in range(16)]
        for writer in writers:
            writer.start()
        eventually(lambda kills=kills: len(acknowledged) > 100 * kills)
        gateway.kill()
        for writer in writers:
            writer.join()
        gateway.start()

    assert len(sent) > len(acknowledged)
    for number, memory_id in acknowledged.items():
        assert ana.get(memory_id).data["consumable_text"] == f"note n{number}"
    stored = {result["memory"]["memory_id"] for result in ana.results("note", limit=1000)}
    assert {event["target_memory_id"] for event in ana.events(action="write")} == stored
    retried = dict(zip(sent, in_parallel(write, sent), strict=True))
    assert acknowledged.items() <= retried.items()
    assert len(ana.found("note", limit=1000)) == len(sent)
    assert chain_problems(gateway) == [None]


def test_a_scrub_that_was_owed_at_a_kill_happens_after_the_restart(start_process):
    gateway = start_process()
    ana = gateway.agent()
    memory_id = ana.write("Ana has zymurgitis").id
    with read_only(gateway.data_dir / "memwarden.db") as session:
        # An open snapshot keeps the old pages in the journal, so the scrub cannot finish before the kill.
        assert verify_chains(session)
        ana.end("purge", memory_id)
        gateway.kill()
    assert gateway.files_holding("zymurgit")
    gateway.start()
    eventually(lambda: not gateway.files_holding("zymurgit"))
    assert ana.get(memory_id).status == 404


def test_a_stopped_gateway_leaves_no_purged_bytes(start_process):
    gateway = start_process()
    ana = gateway.agent()
    for memory_id in ana.write_many([ana.memory(f"zymurgitis {n}") for n in range(5)]):
        ana.end("purge", memory_id)
    gateway.stop()
    assert (gateway.process.returncode, gateway.files_holding("zymurgit")) == (0, [])


def test_two_processes_share_one_store_without_losing_writes(start_process, tmp_path):
    sink = tmp_path / "audit.jsonl"
    gateways = in_parallel(lambda _: start_process("--audit-log", sink), range(2))
    agents = [gateway.agent() for gateway in gateways]
    memory_id = agents[0].write().id

    def patch_own_key(side):
        return [agents[side].patch(memory_id, content={f"key{side}": n}).status for n in range(20)]

    assert in_parallel(patch_own_key, range(2)) == [[200] * 20] * 2
    hint = {"strategy": "dedupe", "dedupe_key": "k"}
    resolutions = in_parallel(lambda n: agents[n % 2].propose("once", hint).data["resolution"], range(20))
    assert sorted(resolutions) == ["created"] + ["deduped"] * 19
    for gateway in gateways:
        assert gateway.admin().get(memory_id).memory["content"] == {
            "statement": "Ana likes tea",
            "key0": 19,
            "key1": 19,
        }
    assert chain_problems(gateways[0]) == [None]
    assert [json.loads(line) for line in sink.read_text().splitlines()] == gateways[1].admin().events()
