"""Runs a page's blocks in one shell, with a home folder and ports of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from ..support.servers import clean_environment

_HERE = Path(__file__).parent
_GATEWAY, _SIDECAR = "8080", "8090"
_WRITTEN_PORTS = (_GATEWAY, "8081", _SIDECAR, "8000")
# A block can call nothing else, so one that needs more has to be marked.
_PROGRAMS = ("cat", "curl", "cut", "grep", "gunzip", "gzip", "mkdir", "sleep")
_NEXT = "-- next block --"


@contextmanager
def forker(folder):
    address = folder / "socket"
    command = [sys.executable, _HERE / "forker.py", address]
    options = {"cwd": folder, "env": clean_environment(), "start_new_session": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield address
        finally:
            # With any server that a page left behind.
            os.killpg(process.pid, signal.SIGKILL)


def run(blocks, home, forker_address, empty_store):
    """Returns what each block printed. The first command to fail fails them all."""
    with ExitStack() as held:
        ports = {written: _reserved_port(held) for written in _WRITTEN_PORTS}
        (folder := home / "work").mkdir()
        script = "".join(_script(number, block, ports, home) for number, block in enumerate(blocks))
        if not re.search("^(memwarden serve|make run)", blocks[0].commands, re.MULTILINE):
            (home / "data").mkdir(mode=0o700)
            shutil.copy(empty_store, home / "data")
            script = "memwarden serve\n" + script
        environment = {
            "HOME": str(home),
            "PATH": str(_programs(home / "bin")),
            "FORKER": str(forker_address),
            "OWN_PORTS": " ".join(ports.values()),
            "SIDECAR_PORT": ports[_SIDECAR],
            "MGP_GATEWAY_PORT": ports[_GATEWAY],
            "MGP_DATA_DIR": str(home / "data"),
            "HF_HUB_OFFLINE": "1",
            "LANGSMITH_TRACING": "false",
        }
        (home / "page.sh").write_text((_HERE / "prelude.sh").read_text() + script)
        done = subprocess.run(
            [shutil.which("bash"), home / "page.sh"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
    printed = done.stdout.split(_NEXT)
    assert done.returncode == 0, f"{blocks[max(len(printed) - 2, 0)].code}\nfailed with:\n{printed[-1]}"
    return printed[1:]


def _reserved_port(held):
    """Bound and not listening: on Linux a server of ours can take it, and the system gives it to nobody else."""
    holder = held.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return str(holder.getsockname()[1])


def _script(number, block, ports, home):
    code = block.code if block.language == "python" else block.commands
    # The driver for PostgreSQL opens its own sockets, which forker.py cannot see.
    assert "postgres" not in code, "mark a block that needs PostgreSQL"
    assert "Client()" not in code, "give the client its URL, so that a free port can stand for it"
    code = re.sub(rf"\b({'|'.join(ports)})\b", lambda port: ports[port[0]], code)
    addressed = set(re.findall(r"(?:localhost:|127\.0\.0\.1:|--port )(\d+)", code))
    assert addressed <= set(ports.values()), f"no free port stands for {addressed}"
    if block.language == "python":
        (file := home / f"block_{number}.py").write_text(code)
        code = f"python '{file}'"
    # The prelude puts servers in the background itself, once they listen.
    code = re.sub(r" &$", "", code, flags=re.MULTILINE)
    return "\n".join([f"echo '{_NEXT}'", *(f"{{ {each}; }} >/dev/null" for each in block.marked("given")), code, ""])


def _programs(folder):
    folder.mkdir()
    for name in ("memwarden", "python"):
        (folder / name).write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{(_HERE / 'stand_in.py').read_text()}")
        (folder / name).chmod(0o700)
    for name in _PROGRAMS:
        if not (found := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        (folder / name).symlink_to(found)
    return folder
