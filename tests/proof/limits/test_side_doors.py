"""The sidecar, its proxy and MCP on standard input, each a capped process."""

import gzip
import json
import select
import subprocess

import httpx
import pytest

from benchmarks.model_server import model_server
from memwarden_gateway.sidecar.app import Identity, create_app
from memwarden_gateway.sidecar.proxy.reply import finished_answer

from ...mcp_server.clients import message
from ...support.servers import clean_environment
from .doors import CHUNKED, Door, Wire, ask, chunk
from .processes import MIB, capped


@pytest.fixture
def sidecar(narrow, tmp_path):
    with model_server() as model:
        flags = "--port", "0", "--gateway", narrow.url, "--subject", "ana", "--upstream", model.url
        command = [*capped(), "sidecar", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path, env=clean_environment()) as run:
            try:
                line = run.stderr.readline()
                assert "listening" in line, line
                yield line.split()[-1]
                assert run.poll() is None
            finally:
                run.terminate()
            assert "Traceback" not in run.stderr.read()


def test_the_sidecar_and_its_proxy(sidecar):
    doors = [Door("POST", route.path) for route in create_app(None, Identity()).routes if "POST" in route.methods]
    assert doors
    for door in doors:
        for headers, start in (({"Content-Length": 2**40}, b""), (CHUNKED, chunk(b" " * (MIB + 1)))):
            answer = ask(sidecar, door, headers, start)
            assert answer.status == 413 and str(MIB) in answer.text
        with Wire(sidecar) as leaving:
            leaving.start(door, {"Content-Length": 9}, b"{")
    with Wire(sidecar) as wire:
        assert wire.start(doors[0], CHUNKED).pour(chunk(b" " * MIB)).answer().status == 413
    with Wire(sidecar) as wire:
        wire.send(b"POST /v1/chat/completions HTTP/1.1\r\nPadding: ")
        assert wire.pour(b"a" * MIB).answer().status == 431
    with httpx.Client(base_url=sidecar, timeout=60, trust_env=False, verify=False) as http:
        for body, named in (({"text": "a" * 65537}, "65536"), ({"text": "a", "key": "k" * 257}, "256")):
            response = http.post("/commit", json=body)
            assert response.status_code == 400 and named in response.text, response.text
        chat = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hello"}]}).encode()
        response = http.post("/v1/chat/completions", content=chat.ljust(33 * MIB))
        assert (response.status_code, response.headers["MGP-Memory"]) == (200, "too-large")


def test_the_proxy_does_not_expand_a_compressed_reply_past_its_limit():
    reply = json.dumps({"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}).encode()
    headers = httpx.Headers({"Content-Encoding": "gzip"})
    assert finished_answer(headers, gzip.compress(reply.ljust(MIB))) == "Hello"
    assert finished_answer(headers, gzip.compress(reply.ljust(33 * MIB), 1)) == ""


def test_mcp_on_standard_input_refuses_a_long_line_and_reads_no_faster_than_it_answers(narrow, tmp_path):
    command = [*capped(memory_mib=400), "mcp", "--url", narrow.url, "--subject", "ana"]
    environment = clean_environment(MGP_MAX_REQUESTS="4")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path, env=environment) as run:

        def send(*pieces):
            run.stdin.writelines([*pieces, b"\r\n"])
            run.stdin.flush()

        send(b'{"jsonrpc":"2.0","id":1,"params":"', *[b"a" * MIB] * 400)
        send(b'{"jsonrpc":"2.0","id":2,"params":[', b"{}," * 3 * MIB, b"{}]}")
        for number, named in ((1, "33554432 bytes (max_body_bytes)"), (2, "2097152 objects and arrays")):
            refusal = json.loads(run.stdout.readline())
            assert refusal["id"] == number and named in refusal["error"]["message"]
        # No more answers are read, so their pipe fills.
        sent = 0
        while sent < 1000 and select.select([], [run.stdin], [], 0.5)[1]:
            send(json.dumps(message("ping", f"{sent:01000}")).encode())
            sent += 1
        run.stdin.close()
        assert len(run.stdout.readlines()) == sent < 500
    assert run.returncode == 0
