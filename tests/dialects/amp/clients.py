"""AMP's two bindings, spoken with no client library."""

import json
import subprocess
import tempfile
from itertools import count
from urllib.parse import quote

from ...mcp_server.clients import COMMAND
from ...support.servers import clean_environment

ROUTES = {
    "encode": "POST ",
    "recall": "POST /recall",
    "forget": "DELETE /{id}",
    "stats": "GET /stats",
    "pin": "PUT /{id}/pin",
    "consolidate": "POST /consolidate",
    "export": "POST /export",
    "import": "POST /import",
    "update": "PATCH /{id}",
    "batch_encode": "POST /batch_encode",
}


class Stdio:
    def __init__(self, data_dir, *flags, tools="amp"):
        self._errors, self._numbers = tempfile.TemporaryFile(), count(1)  # noqa: SIM115
        self.process = subprocess.Popen(
            [*COMMAND, "--tools", tools, "--data-dir", str(data_dir), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=clean_environment(),
            cwd=data_dir.parent,
        )

    def greet(self):
        client = {"name": "test", "version": "1"}
        self.greeting = self.ask("initialize", protocolVersion="2024-11-05", capabilities={}, clientInfo=client)
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        return self

    def send(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        self.last_line = self.process.stdout.readline()
        return json.loads(self.last_line)

    def ask(self, method, **params):
        self.send(
            json.dumps({"jsonrpc": "2.0", "id": (number := next(self._numbers)), "method": method, "params": params})
        )
        reply = self.receive()
        assert reply["id"] == number
        return reply

    def call(self, verb, /, **arguments):
        reply = self.ask("tools/call", name=f"amp.{verb}", arguments=arguments)
        assert "error" not in reply and not reply["result"].get("isError"), reply
        return json.loads(reply["result"]["content"][0]["text"])

    def refusal(self, verb, /, **arguments):
        error = self.ask("tools/call", name=f"amp.{verb}", arguments=arguments)["error"]
        assert error["message"] == error["data"]["message"]
        assert error["code"] == {"invalid_request": -32602, "not_supported": -32002}[error["data"]["amp_error_code"]]
        return error["data"]

    def close(self):
        """It must leave when its input ends, having said nothing else."""
        rest, _ = self.process.communicate(timeout=60)
        with self._errors as errors:
            errors.seek(0)
            assert (self.process.returncode, rest, errors.read()) == (0, b"", b"")


class Rest:
    def __init__(self, gateway, tenant, key=None):
        self.http = gateway.http
        self.headers = {"MGP-Tenant-Id": tenant, **({"X-MGP-API-Key": key} if key else {})}

    def request(self, verb, /, headers=None, **arguments):
        method, path = ROUTES[verb].split(" ")
        if "{id}" in path:
            path = path.format(id=quote(arguments.pop("id"), safe=""))
        sent = {"params": arguments.get("scope", arguments)} if method == "GET" else {"content": json.dumps(arguments)}
        headers = {"Content-Type": "application/json", **self.headers, **(headers or {})}
        return self.http.request(method, f"/v1/memories{path}", headers=headers, **sent)

    def call(self, verb, /, **arguments):
        response = self.request(verb, **arguments)
        assert response.status_code == 200, response.text
        if verb != "export":
            return response.json()
        cursor = response.headers.get("X-AMP-Next-Cursor")
        return {"ndjson": response.text, "count": response.text.count("\n")} | (
            {"next_cursor": cursor} if cursor else {}
        )

    def refusal(self, verb, /, **arguments):
        response = self.request(verb, **arguments)
        statuses = {"invalid_request": 400, "not_supported": 501, "backend_error": 500}
        assert response.status_code == statuses[response.json()["amp_error_code"]]
        return response.json()


class InScope:
    def __init__(self, client, **scope):
        self.client, self.scope = client, scope

    def within(self, **further):
        return InScope(self.client, **self.scope | further)

    def __call__(self, verb, /, **arguments):
        return self.client.call(verb, scope=self.scope, **arguments)

    def invalid(self, verb, /, **arguments):
        error = self.client.refusal(verb, scope=self.scope, **arguments)
        assert error["amp_error_code"] == "invalid_request"
        return error["message"]

    def store(self, content="Ana likes tea", **arguments):
        answer = self("encode", content=content, force=True, **arguments)
        assert answer["status"] == "stored"
        return answer["id"]

    def recalled(self, query="tea", **arguments):
        return [result["id"] for result in self("recall", query=query, **arguments)["results"]]

    def rows(self, **filters):
        return [json.loads(line) for line in self("export", filters=filters)["ndjson"].splitlines()]

    def ids(self, **filters):
        return [row["id"] for row in self.rows(**filters)]

    def count(self):
        return self("stats")["memory_count"]

    def row(self, name, content="Ana likes tea", **fields):
        given = {"id": name, "content": content, "score": 0, "timestamp": "2024-05-01T10:00:00", "status": "active"}
        return given | {"scope": self.scope} | fields

    def load(self, *rows, **arguments):
        """Returns the three counts, and the lines that failed."""
        ndjson = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
        answer = self("import", ndjson=ndjson, **arguments)
        assert ("errors" in answer) == (answer["failed"] > 0)
        assert all(error["message"] and error["amp_error_code"] for error in answer.get("errors", ()))
        lines = [error["line"] for error in answer.get("errors", ())]
        assert len(lines) == answer["failed"]
        return answer["imported"], answer["skipped"], lines
