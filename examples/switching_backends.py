"""Move memories from SQLite to plain files. Starts both gateways itself, in a temporary folder."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from memwarden import MGPClient

MEMWARDEN = [sys.executable, "-m", "memwarden_gateway"]
# Settings that are meant for your own gateway should not reach these two.
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("MGP_", "MEMWARDEN_"))}


@contextmanager
def gateway(adapter: str, folder: str) -> Iterator[str]:
    serve = [*MEMWARDEN, "serve", "--adapter", adapter, "--data-dir", adapter, "--port", "0", "--log-format", "json"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True, cwd=folder, env=ENV) as process:
        assert process.stderr
        try:
            yield json.loads(process.stderr.readline())["url"]
        finally:
            process.terminate()


with tempfile.TemporaryDirectory() as folder, gateway("sqlite", folder) as old, gateway("file", folder) as new:
    with MGPClient(old) as client:
        client.bind(agent="assistant", subject="ana", tenant="example-backends").remember("Ana lives in Oslo")

    move = ["migrate", "--from", old, "--from-data-dir", "sqlite", "--url", new, "--data-dir", "file"]
    subprocess.run([*MEMWARDEN, *move], check=True, cwd=folder, env=ENV)

    # The agent's code is the same on either backend.
    with MGPClient(new) as client:
        for result in client.bind(agent="assistant", subject="ana", tenant="example-backends").recall("Oslo"):
            print(f"From {result.backend_origin}:", result.consumable_text)
