"""Starts and stops the gateways under measurement, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx

from . import BenchmarkError

HOST = "127.0.0.1"
MEMWARDEN = (sys.executable, "-m", "memwarden_gateway")

_START_SECONDS = 60
_STOP_SECONDS = 30


def default_environment() -> dict[str, str]:
    """The caller's own MGP_* settings would change what is measured."""
    return {name: value for name, value in os.environ.items() if not name.startswith("MGP_")}


def data_dir(folder: Path) -> Path:
    return folder / "data"


@contextmanager
def memwarden(folder: Path, *flags: str) -> Iterator[int]:
    """Runs Memwarden and yields its port. The same `folder` again is a restart."""
    command = [*MEMWARDEN, "serve", "--port", "0", "--log-format", "json", "--data-dir", str(data_dir(folder))]
    with _running([*command, *flags], folder, _logged_port) as port:
        yield port


def bound_key(folder: Path, port: int, agent: str) -> str:
    """Makes a key for one agent of the default tenant, on the Memwarden that runs in `folder`."""
    admin_key = (data_dir(folder) / "admin.key").read_text()
    context = {"actor_agent": agent, "acting_for_subject": {"kind": "user", "id": "me"}, "requested_action": "write"}
    # A limit that is counted on every request, and never reached.
    key = {"role": "agent", "agent": agent, "requests_per_minute": 10**9}
    reply = httpx.post(
        f"http://{HOST}:{port}/mgp/ext/keys/create",
        json={"request_id": "benchmark-key", "policy_context": context, "payload": key},
        headers={"X-MGP-API-Key": admin_key},
        trust_env=False,
    )
    if not reply.is_success:
        raise BenchmarkError(f"No key was made: {reply.text}")
    return str(reply.json()["data"]["secret"])


@contextmanager
def reference(program: Path, adapter: str, folder: Path) -> Iterator[int]:
    """Runs mgp-gateway and yields its port."""
    # At this log level it does not say which port it took, so one is chosen for it.
    with socket.create_server((HOST, 0)) as probe:
        free_port = probe.getsockname()[1]
    command = [str(program), "--host", HOST, "--port", str(free_port), "--adapter", adapter, "--log-level", "warning"]
    command += ["--audit-log", str(folder / "audit.jsonl"), "--graph-db-path", str(folder / "graph.db")]
    with _running(command, folder, lambda _: free_port) as port:
        yield port


@contextmanager
def _running(command: Sequence[str], folder: Path, port_from: Callable[[str], int | None]) -> Iterator[int]:
    # A file, because a pipe that nobody reads would stall a server that logs.
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, env=default_environment())
    try:
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            port = port_from(log.read_text(errors="replace"))
            if port and _is_healthy(port):
                yield port
                return
            time.sleep(0.1)
        raise BenchmarkError(f"{' '.join(command)} did not start:\n{log.read_text(errors='replace')[-2000:]}")
    finally:
        process.terminate()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _logged_port(log: str) -> int | None:
    for line in log.splitlines(keepends=True):
        if "is listening" in line and line.endswith("\n"):
            return httpx.URL(json.loads(line)["url"]).port
    return None


def _is_healthy(port: int) -> bool:
    try:
        return httpx.get(f"http://{HOST}:{port}/healthz", trust_env=False).is_success
    except httpx.TransportError:
        return False
