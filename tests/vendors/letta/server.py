"""A real Letta server on loopback, with its PostgreSQL and an endpoint that embeds with the local model."""

import asyncio
import json
import os
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest

from ...support.postgres import PostgresServer, free_port, sql
from ...support.servers import eventually

PYTHON = Path(__file__).parents[3] / ".venv-letta/bin/python"
PASSWORD = "throwaway-letta-password"


class LettaServer(NamedTuple):
    url: str
    dsn: str
    embeddings_url: str
    folder: Path

    def refused_hosts(self):
        return (self.folder / "refused-hosts").read_text().split()


@contextmanager
def embeddings_endpoint(embedder):
    @cache
    def vector(text):
        return asyncio.run(embedder.embed([text]))[0].tolist()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            rows = [{"object": "embedding", "index": n, "embedding": vector(text)} for n, text in enumerate(texts)]
            body = json.dumps({"object": "list", "model": "local", "data": rows}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def _postgres():
    with pytest.MonkeyPatch.context() as patch:
        if prefix := os.environ.get("PGVECTOR_PREFIX"):
            patch.setenv("PATH", f"{prefix}/bin", prepend=os.pathsep)
        return PostgresServer()


@contextmanager
def running(folder, embedder):
    if not PYTHON.exists():
        pytest.fail("Letta's server is not installed: run make test-vendors")
    with ExitStack() as stack:
        stack.callback((postgres := _postgres()).destroy)
        if not sql(postgres.dsn(), "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
            pytest.fail("Letta needs pgvector: set PGVECTOR_PREFIX to an installation of PostgreSQL that has it")
        dsn, port = postgres.create_database(), free_port()
        environment = {
            "HOME": str(folder),
            "LETTA_PG_URI": f"{dsn}?sslmode=disable",
            "LETTA_DISABLE_TRACING": "true",
            "LETTA_SERVER_SECURE": "true",
            "LETTA_SERVER_PASSWORD": PASSWORD,
            # Letta makes an HTTP client for each embedding, which would load every root certificate.
            "SSL_CERT_DIR": str(folder),
        }
        (folder / "refused-hosts").touch()
        with (log := folder / "server.log").open("wb") as output:
            command = [PYTHON, "-P", Path(__file__).with_name("serve.py"), str(port)]
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        stack.callback(process.wait)
        stack.callback(process.kill)
        http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False))

        def answers():
            assert process.poll() is None, log.read_text()[-3000:]
            with suppress(httpx.TransportError):
                return http.get("/v1/health/").is_success

        eventually(answers, 300)
        yield LettaServer(f"http://127.0.0.1:{port}", dsn, stack.enter_context(embeddings_endpoint(embedder)), folder)
