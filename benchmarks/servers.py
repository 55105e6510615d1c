"""Starts and stops the gateways under measurement, on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import httpx

from . import BenchmarkError

HOST = "127.0.0.1"
MEMWARDEN = (sys.executable, "-m", "memwarden_gateway")

_IGNORED_VARIABLES = ("MGP_", "PYTHONDONTWRITEBYTECODE")
_START_SECONDS = 60
_STOP_SECONDS = 30
_POLL_SECONDS = 0.01


class Server(NamedTuple):
    port: int
    pid: int
    seconds_to_ready: float


def default_environment() -> dict[str, str]:
    """The caller's own MGP_* settings would change what is measured. So would compiling the source at every start."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_IGNORED_VARIABLES)}


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def data_dir(folder: Path) -> Path:
    return folder / "data"


def admin_key(folder: Path) -> str:
    return (data_dir(folder) / "admin.key").read_text()


@contextmanager
def memwarden_process(folder: Path, *flags: str) -> Iterator[Server]:
    """Runs Memwarden. The same `folder` again is a restart."""
    command = [*MEMWARDEN, "serve", "--port", "0", "--log-format", "json", "--data-dir", str(data_dir(folder))]
    with _running([*command, *flags], folder, _logged_port, "/readyz") as server:
        yield server


@contextmanager
def memwarden(folder: Path, *flags: str) -> Iterator[int]:
    """Runs Memwarden and yields its port."""
    with memwarden_process(folder, *flags) as server:
        yield server.port


@contextmanager
def sidecar(folder: Path, *flags: str) -> Iterator[int]:
    """Runs Memwarden's sidecar and yields its port."""

    def port_from(log: str) -> int | None:
        return int(found[1]) if (found := re.search(r"listening on \S+:(\d+)\n", log)) else None

    with _running([*MEMWARDEN, "sidecar", "--port", "0", *flags], folder, port_from, "/status") as server:
        yield server.port


def peak_megabytes(server: Server) -> float:
    """The peak resident memory of its largest process, as Linux has recorded it."""
    peaks, family = [], [server.pid]
    for pid in family:
        with suppress(OSError):
            peaks += re.findall(r"^VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
        for path in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if f"\nPPid:\t{pid}\n".encode() in path.read_bytes():
                    family.append(int(path.parent.name))
    if not peaks:
        raise BenchmarkError("The gateway has gone.")
    return max(map(int, peaks)) * 1024 / 1e6


def bound_key(folder: Path, port: int, agent: str, tenant: str = "default") -> str:
    """Makes a key for one agent of a tenant, on the Memwarden that runs in `folder`."""
    context = {"actor_agent": agent, "acting_for_subject": {"kind": "user", "id": "me"}, "requested_action": "write"}
    # A limit that is counted on every request, and never reached.
    key = {"role": "agent", "agent": agent, "requests_per_minute": 10**9}
    reply = httpx.post(
        f"http://{HOST}:{port}/mgp/ext/keys/create",
        json={"request_id": "benchmark-key", "policy_context": context, "payload": key},
        headers={"X-MGP-API-Key": admin_key(folder), "MGP-Tenant-Id": tenant},
        trust_env=False,
    )
    if not reply.is_success:
        raise BenchmarkError(f"No key was made: {reply.text}")
    return str(reply.json()["data"]["secret"])


@contextmanager
def reference(program: Path, adapter: str, folder: Path) -> Iterator[int]:
    """Runs mgp-gateway and yields its port."""
    # At this log level it does not say which port it took, so one is chosen for it.
    port = free_port()
    command = [str(program), "--host", HOST, "--port", str(port), "--adapter", adapter, "--log-level", "warning"]
    command += ["--audit-log", str(folder / "audit.jsonl"), "--graph-db-path", str(folder / "graph.db")]
    with _running(command, folder, lambda _: port, "/healthz") as server:
        yield server.port


@contextmanager
def _running(
    command: Sequence[str], folder: Path, port_from: Callable[[str], int | None], probe: str
) -> Iterator[Server]:
    # A file, because a pipe that nobody reads would stall a server that logs.
    log = folder / "server.log"
    started = time.perf_counter()
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, env=default_environment())
    try:
        while process.poll() is None and time.perf_counter() - started < _START_SECONDS:
            port = port_from(log.read_text(errors="replace"))
            if port and _answers(port, probe):
                yield Server(port, process.pid, time.perf_counter() - started)
                return
            time.sleep(_POLL_SECONDS)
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


def _answers(port: int, path: str) -> bool:
    # Making an httpx client takes long enough to show in a start-up time.
    with suppress(OSError), closing(HTTPConnection(HOST, port, timeout=_START_SECONDS)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    return False
