"""`--workers`: several processes behind one socket."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from ..support.agents import Agent, in_parallel
from ..support.servers import clean_environment, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def workers_of(gateway):
    children = Path(f"/proc/{gateway.process.pid}/task/{gateway.process.pid}/children").read_text().split()
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def connected_to(gateway, worker):
    """An agent whose one connection was accepted by that worker, since the others were held meanwhile."""
    others = set(workers_of(gateway)) - {worker}
    http = httpx.Client(base_url=gateway.url, timeout=60, trust_env=False, verify=False)
    try:
        for pid in others:
            os.kill(pid, signal.SIGSTOP)
        assert http.get("/healthz").status_code == 200
    finally:
        for pid in others:
            os.kill(pid, signal.SIGCONT)
    return Agent(SimpleNamespace(http=http), "ana")


@pytest.mark.parametrize("adapter", ["sqlite", "file", "graph", "postgres"])
def test_workers_share_one_store_and_stop_together(start_process, adapter, tmp_path):
    sink = tmp_path / "audit.jsonl"
    gateway = start_process("--adapter", adapter, "--workers", "2", "--audit-log", sink)
    workers = workers_of(gateway)
    first, second = agents = [connected_to(gateway, worker) for worker in workers]
    memory_id = first.write().id
    assert second.found("tea") == ["Ana likes tea"]

    def patch_own_key(side):
        return [agents[side].patch(memory_id, content={f"key{side}": n}).status for n in range(20)]

    assert in_parallel(patch_own_key, range(2)) == [[200] * 20] * 2
    assert first.get(memory_id).memory["content"] == {"statement": "Ana likes tea", "key0": 19, "key1": 19}
    assert (second.end("purge", memory_id).status, first.found("tea")) == (200, [])
    assert [json.loads(line) for line in sink.read_text().splitlines()] == gateway.admin().events()
    gateway.stop()
    assert (gateway.process.returncode, any(map(is_running, workers)), gateway.log[1:]) == (0, False, [])


def test_a_dead_worker_is_replaced_and_none_outlives_the_supervisor(start_process):
    gateway = start_process("--workers", "2")
    doomed, survivor = workers_of(gateway)
    gateway.agent().write()
    os.kill(doomed, signal.SIGKILL)
    eventually(lambda: "will be replaced" in gateway.log[-1])
    (replacement,) = eventually(lambda: set(workers_of(gateway)) - {survivor})
    assert connected_to(gateway, replacement).found("tea") == ["Ana likes tea"]
    gateway.kill()
    eventually(lambda: not is_running(survivor) and not is_running(replacement))


def test_a_failure_to_start_is_one_line(tmp_path):
    (tmp_path / "memwarden.db").write_text("not a database" * 100)
    command = [sys.executable, "-m", "memwarden_gateway", "serve", "--port=0", "--workers=2", "--data-dir", tmp_path]
    failed = subprocess.run(command, capture_output=True, text=True, env=clean_environment(), cwd=tmp_path)
    assert (failed.returncode, failed.stderr.count("\n"), "not a database" in failed.stderr) == (2, 1, True)
