"""A throwaway PostgreSQL server, on a loopback port of its own and with no Unix socket. The tests use it too."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg

from . import BenchmarkError, Skipped
from .servers import free_port

PASSWORD = "throwaway-s3cret"

# The server refuses to run as root.
_AS_USER: dict[str, Any] = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
_LOOPBACK_ONLY = {"listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
_WAIT_SECONDS = 60


def installed_binaries() -> Path:
    on_path = shutil.which("initdb")
    found = Path(on_path) if on_path else max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        raise Skipped("PostgreSQL's server is not installed.")
    return found.resolve().parent


class PostgresServer:
    def __init__(self, binaries: Path, settings: Mapping[str, str], parent: Path | None = None) -> None:
        self.port = free_port()
        self._binaries = binaries
        self._settings = {**settings, **_LOOPBACK_ONLY, "port": self.port}
        self._numbers = itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="memwarden-postgres-", dir=parent))
        (self._folder / "password").write_text(PASSWORD)
        if _AS_USER:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, _AS_USER["user"])
        flags = ["--username=memwarden", "--pwfile=password", "--auth=md5", "--encoding=UTF8", "--no-locale", "-N"]
        if self._spawn("initdb", "data", *flags).wait():
            problem = self.log
            shutil.rmtree(self._folder)
            raise BenchmarkError(f"initdb failed:\n{problem}")
        self.start()

    @property
    def log(self) -> str:
        return (self._folder / "log").read_text()

    def dsn(self, database: str = "postgres") -> str:
        return f"postgresql://memwarden:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        self.process = self._spawn("postgres", "-D", "data", *settings)
        deadline = time.monotonic() + _WAIT_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError):
                sql(self.dsn(), "SELECT 1")
                return
            time.sleep(0.02)
        self.stop(abruptly=True)
        raise BenchmarkError(f"PostgreSQL did not start:\n{self.log}")

    def stop(self, *, abruptly: bool = False) -> None:
        self.process.send_signal(signal.SIGQUIT if abruptly else signal.SIGINT)
        self.process.wait(_WAIT_SECONDS)

    def destroy(self) -> None:
        self.stop(abruptly=True)
        shutil.rmtree(self._folder)

    def create_database(self, options: str = "") -> str:
        name = f"test_{next(self._numbers)}"
        sql(self.dsn(), f"CREATE DATABASE {name} {options}")
        return self.dsn(name)

    def drop_database(self, dsn: str) -> None:
        sql(self.dsn(), f"DROP DATABASE {dsn.rpartition('/')[2]} (FORCE)")

    def _spawn(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        with (self._folder / "log").open("a") as log:
            command = [str(self._binaries / program), *arguments]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log, env={}, **_AS_USER)


def sql(dsn: str, statement: str, *parameters: object) -> list[tuple[Any, ...]]:
    with psycopg.connect(dsn, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []
