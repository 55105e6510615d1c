"""Options, and failures as the real client meets them."""

import asyncio
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from memwarden import BackendError
from memwarden_adapters import AdapterContext, Record
from memwarden_adapters.interface import AdapterUnavailable
from memwarden_adapters.registry import load_adapter

ARCHIVE = b'{"id": "archive-00000000-0000-4000-8000-000000000000", "name": "memwarden-0"}'
RECORD = Record(partition="0", key="1", memory_id="m", text="quokka", body='"quokka"')


@pytest.fixture
def opened(tmp_path):
    return lambda **options: load_adapter("letta").open(AdapterContext(data_dir=tmp_path, options=options))


@pytest.fixture
def failing():
    """Makes an archive, and gives `reply` to the creation of a passage."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.requests.append((self.path, self.headers["Authorization"]))
            status, body = server.reply if "passages" in self.path else (200, ARCHIVE)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"[]" if self.command == "GET" else body)

        do_GET = do_POST = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


async def closing(adapter, call):
    try:
        return await call
    finally:
        await adapter.close()


@pytest.mark.parametrize(
    ("status", "reason", "retryable"),
    [
        (200, "bad_reply", False),
        (401, "unauthorized", False),
        (422, "refused", False),
        (429, "rate_limited", True),
        (500, "unavailable", True),
    ],
)
def test_a_failed_create_is_sent_once_and_never_quoted(opened, failing, caplog, status, reason, retryable):
    caplog.set_level(logging.DEBUG)
    failing.reply = status, b'{"detail": "quokka"}'
    adapter = opened(url=failing.url, api_key="s3cret")
    with pytest.raises(BackendError) as raised:
        asyncio.run(closing(adapter, adapter.add([RECORD])))
    assert (raised.value.details["reason"], raised.value.retryable) == (reason, retryable)
    assert sum("passages" in path for path, _ in failing.requests) == 1
    assert not any(word in f"{raised.value!r} {caplog.text}" for word in ("quokka", "s3cret"))


def test_a_gateway_starts_while_letta_is_down_and_says_so(start_gateway):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gateway = start_gateway(adapter="letta", backend_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        reply = gateway.agent().write()
        assert (reply.refusal, reply.error["details"]["retryable"]) == ((502, "unavailable"), True)
        assert gateway.http.get("/readyz").status_code == 503


def test_the_key_comes_from_the_option_then_our_variable_then_lettas(opened, failing, monkeypatch):
    def sent(**options):
        adapter = opened(url=failing.url, **options)
        asyncio.run(closing(adapter, adapter.check()))
        return failing.requests[-1][1]

    assert sent() is None
    monkeypatch.setenv("LETTA_API_KEY", "theirs")
    assert sent() == "Bearer theirs"
    monkeypatch.setenv("MGP_LETTA_API_KEY", "ours")
    assert (sent(), sent(api_key="given")) == ("Bearer ours", "Bearer given")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"url": None}, "--backend-url"),
        ({"api_key": "two words"}, "option api_key"),
        ({"embedding_model": "local"}, "embedding_endpoint, embedding_model and embedding_dim"),
        ({"embedding": "openai/text-embedding-3-small"}, "needs --embedding-model"),
        ({"min_similarity": 2}, "option min_similarity"),
        ({"archive": "mine"}, "no such option"),
    ],
)
def test_a_bad_option_is_named(opened, options, said):
    with pytest.raises(AdapterUnavailable, match=said):
        opened(**{"url": "http://127.0.0.1:1", **options})
