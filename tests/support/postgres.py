"""A throwaway PostgreSQL server, on a loopback port of its own and with no Unix socket."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from .servers import eventually

PASSWORD = "throwaway-s3cret"
# The server refuses to run as root.
_AS_USER = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    # Tests kill processes, never the machine, so nothing is lost without these.
    "fsync": "off",
    "full_page_writes": "off",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "shared_buffers": "32MB",
}


def _binaries():
    on_path = shutil.which("initdb")
    found = Path(on_path) if on_path else max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed")
    return found.resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class PostgresServer:
    def __init__(self):
        self._binaries = _binaries()
        self._numbers = itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="memwarden-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if _AS_USER:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, _AS_USER["user"])
        flags = ["--username=memwarden", "--pwfile=password", "--auth=md5", "--encoding=UTF8", "--no-locale", "-N"]
        assert self._spawn("initdb", "data", *flags).wait() == 0, self.log
        self.port = free_port()
        self.start()

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def dsn(self, database="postgres"):
        return f"postgresql://memwarden:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def start(self):
        settings = [f"--{name}={value}" for name, value in {**_SETTINGS, "port": self.port}.items()]
        self.process = self._spawn("postgres", "-D", "data", *settings)
        eventually(self._answers, 60)

    def stop(self, *, abruptly=False):
        self.process.send_signal(signal.SIGQUIT if abruptly else signal.SIGINT)
        self.process.wait(60)

    def destroy(self):
        self.stop(abruptly=True)
        shutil.rmtree(self._folder)

    def create_database(self, options=""):
        name = f"test_{next(self._numbers)}"
        sql(self.dsn(), f"CREATE DATABASE {name} {options}")
        return self.dsn(name)

    def drop_database(self, dsn):
        sql(self.dsn(), f"DROP DATABASE {dsn.rpartition('/')[2]} (FORCE)")

    def _spawn(self, program, *arguments):
        with (self._folder / "log").open("a") as log:
            command = [self._binaries / program, *arguments]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log, env={}, **_AS_USER)

    def _answers(self):
        assert self.process.poll() is None, self.log
        try:
            return sql(self.dsn(), "SELECT 1")
        except psycopg.OperationalError:
            return False


def sql(dsn, statement, *parameters):
    with psycopg.connect(dsn, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []
