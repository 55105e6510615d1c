"""Real gateways on loopback: in a thread, where a test can set the clock, or in a process that it can kill."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager

import httpx
import uvicorn

from memwarden_gateway.assembly import open_gateway
from memwarden_gateway.clock import SECOND, format_time, parse_time
from memwarden_gateway.http.app import Application
from memwarden_gateway.http.connection import Connection
from memwarden_gateway.ledger.verifying.verification import verify_chains
from memwarden_gateway.settings import Settings

from .agents import Agent, user

START = "2030-01-01T00:00:00Z"


class Clock:
    def __init__(self):
        self.now = parse_time(START)

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += round(seconds * SECOND)

    def text(self, offset_seconds=0):
        return format_time(self.now + offset_seconds * SECOND)


def clean_environment(**extra):
    # Without bytecode, each of a hundred processes would compile the gateway again.
    dropped = ("MGP_", "PYTHONDONTWRITEBYTECODE")
    return {**{name: value for name, value in os.environ.items() if not name.startswith(dropped)}, **extra}


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class _Running:
    def _connect(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False)

    @property
    def admin_key(self):
        return (self.data_dir / "admin.key").read_text()

    def agent(self, subject="ana", **context):
        return Agent(self, subject, **context)

    def admin(self, subject="operator", **context):
        return Agent(self, subject, key=self.admin_key, **context)

    def key(self, role, tenant="acme", **bindings):
        """Makes a key and returns its secret. A `subject` may be given as a user's id."""
        if isinstance(bindings.get("subject"), str):
            bindings["subject"] = user(bindings["subject"])
        return self.admin(tenant=tenant).call("ext/keys/create", role=role, **bindings).data["secret"]

    def files_holding(self, text):
        # Another process reads, since closing a file here would drop this process's SQLite locks on it.
        found = subprocess.run(["grep", "-rlaF", "--", text, self.data_dir], capture_output=True, text=True)
        return found.stdout.split()


class _QuickToStop(uvicorn.Server):
    """uvicorn's own looks for the signal to stop ten times a second, and then sleeps as long again."""

    async def main_loop(self):
        await self.stopping.wait()

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await asyncio.gather(*self.server_state.tasks)
        await asyncio.sleep(0)


class ThreadGateway(_Running):
    def __init__(self, data_dir, *, backend=None, hook=None, clock=None, **settings):
        self.data_dir = data_dir
        self.clock = clock or Clock()
        self._parts = {"clock": self.clock, "adapter": backend, "policy": hook}
        self.settings = Settings(data_dir=data_dir, **settings)
        self.start()

    def start(self):
        ready = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        self._connect(ready.result(30))

    async def _serve(self, ready):
        try:
            async with open_gateway(self.settings, **self._parts) as self.gateway:
                self._loop = asyncio.get_running_loop()
                config = uvicorn.Config(
                    Application(self.gateway),
                    http=Connection,
                    lifespan="off",
                    ws="none",
                    log_config=None,
                    access_log=False,
                )
                self._server = _QuickToStop(config)
                self._server.stopping = asyncio.Event()
                with socket.create_server(("127.0.0.1", 0)) as listener:
                    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    ready.set_result(f"http://127.0.0.1:{listener.getsockname()[1]}")
                    await self._server.serve([listener])
        except Exception as error:
            ready.set_exception(error)

    def stop(self):
        self.http.close()
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._server.stopping.set)
        self._thread.join(30)

    def restart(self):
        self.stop()
        self.start()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    def sql(self, statement, *parameters):
        """Looks into the ledger, or tampers with it. Placeholders are `?` on every database."""
        if self.settings.adapter == "postgres" and parameters:
            statement = statement.replace("%", "%%").replace("?", "%s")

        def execute(session):
            cursor = session._connection.execute(statement, *([parameters] if parameters else []))
            return cursor.fetchall() if cursor.description else []

        return self.run(self.gateway.services.ledger.keep_books(execute))

    def copies_of(self, text):
        """The files that hold it and, in PostgreSQL, the tables. A purge does not erase that server's disk."""
        listing = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        tables = [name for (name,) in self.sql(listing)] if self.settings.adapter == "postgres" else []
        return self.files_holding(text) + [name for name in tables if text in str(self.sql(f"SELECT * FROM {name}"))]

    def chain_problems(self):
        reports = self.run(self.gateway.services.ledger.read(verify_chains))
        return [report.problem for report in reports if report.problem]


@contextmanager
def shared_gateway(data_dir, template, **options):
    """For a fixture that serves many tests. It starts on a copy of an empty store, and its chains must verify."""
    shutil.copy(template, data_dir)
    gateway = ThreadGateway(data_dir, **options)
    yield gateway
    problems = gateway.chain_problems()
    gateway.stop()
    assert not problems


class ProcessGateway(_Running):
    def __init__(self, data_dir, *flags, command=(sys.executable, "-m", "memwarden_gateway")):
        self.data_dir = data_dir
        self._command = [*command, "serve", "--port", "0", "--log-format", "json", "--data-dir", data_dir, *flags]
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self._command, stderr=subprocess.PIPE, text=True, env=clean_environment(), cwd=self.data_dir.parent
        )
        first_line = self.process.stderr.readline()
        assert "listening" in first_line, first_line + self.process.stderr.read()
        # Read all the time, since a full pipe would stop the gateway.
        self.log = [first_line]
        self._logging = threading.Thread(target=self.log.extend, args=[self.process.stderr], daemon=True)
        self._logging.start()
        self._connect(json.loads(first_line)["url"])
        assert self.http.get("/healthz").status_code == 200

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(30)
        self._logging.join(30)
        self.http.close()
