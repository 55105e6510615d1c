"""`memwarden compliance`: its reports and exit codes, and gateways that are absent, partial or rude."""

import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import httpx
import pytest

from memwarden_gateway.clock import system_clock

from .faulty_gateway import misreporting, on, transport
from .helpers import command, named, run, with_outcome

RUDE = "\x1b[2J[bold]<b>&]]>\x00\ud800\uffff\x9b\u202e"


@pytest.fixture
def gateway(start_gateway):
    return start_gateway(adapter="memory", clock=system_clock)


@pytest.fixture
def serve(gateway):
    """Serves the gateway with a fault on a port of its own. `seen` collects each request's port and headers."""
    servers = []

    def serve(fault=lambda call: call.forward()):
        relay = transport(gateway, fault)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                serve.seen.append((self.server.server_port, str(self.headers)))
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = httpx.Request(self.command, self.path, content=content, headers=dict(self.headers))
                reply = relay.handle_request(request)
                self.send_response_only(reply.status_code)
                for header in reply.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.content)

            do_GET = do_POST

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,)).start()
        return f"127.0.0.1:{servers[-1].server_port}"

    serve.seen = []
    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def table_of(done):
    return [line.split() for line in done.stdout[done.stdout.index("Profile") :].splitlines()[1:] if line]


def test_it_runs_where_pytest_is_not_installed(gateway):
    program = "import sys; sys.modules['pytest'] = None; from memwarden_gateway.cli import main; main()"
    arguments = ["compliance", "--url", gateway.url, "--profile", "lifecycle"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert (done.returncode, table_of(done)) == (0, [["lifecycle", "passed", "9", "0", "0"]])


def test_a_failure_is_explained_and_a_gateways_text_stays_text(serve, tmp_path):
    error = {"code": "MGP_BACKEND_ERROR", "message": RUDE}
    url = serve(on("expire", lambda call: (502, {"request_id": "r", "status": "error", "error": error, "data": None})))
    done = command("--url", url, "--profile", "lifecycle", "--junit", tmp_path / "junit.xml")
    assert (done.exit_code, table_of(done)) == (1, [["lifecycle", "failed", "6", "3", "0"]])
    assert "expire: expected HTTP 200, got HTTP 502" in done.stdout and "[bold]<b>&]]>" in done.stdout
    assert all(character == "\n" or character.isprintable() for character in done.stdout)

    (suite,) = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert suite.attrib == {"name": "lifecycle", "tests": "9", "failures": "3", "errors": "0", "skipped": "0"}
    assert ["[bold]<b>&]]>" in failure.text for failure in suite.iter("failure")] == [True] * 3


def test_a_profile_that_is_not_advertised_is_skipped_and_never_passed(serve, tmp_path):
    url = serve(misreporting("capabilities", r', "interop"|"interop", ', ""))
    done = command("--url", url, "--profile", "interop", "--profile", "lifecycle", "--junit", tmp_path / "junit.xml")
    assert (done.exit_code, table_of(done)[1]) == (0, ["interop", "skipped", "0", "0", "15"])
    assert "does not advertise interop" in done.stdout
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//skipped")) == 15
    assert command("--url", url, "--profile", "interop").exit_code == 1


def test_requests_alternate_and_carry_no_key_that_was_not_given(serve, gateway, monkeypatch):
    monkeypatch.setenv("MGP_DATA_DIR", str(gateway.data_dir))
    monkeypatch.setenv("MGP_API_KEY", gateway.admin_key)
    assert command("--url", serve(), "--url", serve(), "--profile", "lifecycle").exit_code == 0
    ports, headers = zip(*serve.seen, strict=True)
    assert len(set(ports[::2])) == len(set(ports[1::2])) == 1 and ports[0] != ports[1]
    assert gateway.admin_key not in "".join(headers)


def test_what_cannot_be_purged_is_listed(serve):
    done = command("--url", serve(on("purge", lambda call: (503, None))), "--profile", "lifecycle", "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["format"]) == (1, 1)
    assert {tuple(left) for left in report["left_behind"]} == {("tenant", "subject_id", "memory_id")}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (misreporting("get", r'"created_at": "[^"]+"', '"created_at": "yesterday"'), 'expected format "date-time"'),
        (misreporting("get", r'"return_mode"', '"extra": 1, "return_mode"'), "'extra' was unexpected"),
        (misreporting("get", r"0\.75", "NaN"), "expected JSON"),
        (on("get", lambda call: (500, {"detail": "oops"})), "breaks the schema error.response"),
        (on("get", lambda call: (200, [])), 'expected type "object"'),
    ],
)
def test_every_reply_is_judged_by_its_schema(gateway, reply, message):
    report = run(gateway.url, checks=named("a memory comes back with its fields"), transport=transport(gateway, reply))
    assert message in report.results[0].message
    assert gateway.sql("SELECT * FROM catalog") == []


def test_the_run_ends_quickly_when_the_gateway_stops_answering(gateway):
    calls = []

    def dying(call):
        calls.append(call.operation)
        if len(calls) > 1:
            raise httpx.ReadTimeout("timed out")
        return call.forward()

    report = run(gateway.url, transport=transport(gateway, dying))
    assert calls == ["capabilities", "initialize", "capabilities"]
    assert len(with_outcome(report, "failed")) == len(report.results)


def test_the_exit_code_is_2_when_no_check_can_run(serve, start_gateway, tmp_path):
    locked = start_gateway(adapter="memory", auth_mode="api_key", api_key="k" * 20)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        silent = f"127.0.0.1:{unanswered.getsockname()[1]}"
        for arguments, message in (
            (["--url", silent], "no MGP gateway answers"),
            (["--url", serve(), "--url", silent], f"no MGP gateway answers at http://{silent}"),
            (["--url", "http://127.0.0.1:port"], "no MGP gateway answers"),
            (["--url", serve(lambda call: (404, "Not here"))], "HTTP 404"),
            (["--url", serve(lambda call: (200, {"manifest": RUDE}))], "breaks the schema"),
            (["--url", locked.url], "--api-key"),
            (["--url", locked.url, "--api-key", "clé"], "ASCII"),
            (["--url", locked.url, "--profile", "basics"], "core, lifecycle, interop, governance"),
            (["--url", serve(), "--profile", "lifecycle", "--junit", tmp_path / "absent" / "a.xml"], "cannot write"),
        ):
            done = command(*arguments)
            assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
