"""A loopback server that speaks OpenAI's chat API and answers at once. The proxy's tests use it too."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .servers import HOST

ANSWER = "Duly noted."


@dataclass
class Call:
    method: str
    path: str
    headers: Message
    body: bytes
    wait_for_hang_up: Callable[[], object]


@dataclass
class Reply:
    """Each chunk is sent by itself. One that raises ConnectionError drops the connection."""

    chunks: Iterable[bytes]
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})
    status: int = 200


def event(delta: dict[str, Any], finish_reason: str | None = None, index: int = 0) -> bytes:
    choice = {"index": index, "delta": delta, "finish_reason": finish_reason}
    return b"data: %s\n\n" % _document("chat.completion.chunk", choice)


def streamed(chunks: Iterable[bytes], **headers: str) -> Reply:
    return Reply(chunks, {"Content-Type": "text/event-stream", **headers})


def answer(call: Call, text: str = ANSWER, finish_reason: str = "stop", **more: Any) -> Reply:
    message = {"role": "assistant", "content": text, **more}
    if json.loads(call.body, parse_int=float).get("stream"):
        deltas = [{**message, "content": text[:4]}, {"content": text[4:]}]
        return streamed([*map(event, deltas), event({}, finish_reason), b"data: [DONE]\n\n"])
    return Reply([_document("chat.completion", {"index": 0, "message": message, "finish_reason": finish_reason})])


class ModelServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}/v1"
        self.calls: list[Call] = []
        self.respond: Callable[[Call], Reply] = answer


@contextmanager
def model_server() -> Iterator[ModelServer]:
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _document(kind: str, choice: dict[str, Any]) -> bytes:
    document = {"id": "chat-1", "object": kind, "created": 1, "model": "loopback", "choices": [choice]}
    return json.dumps(document, ensure_ascii=False).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ModelServer

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append(call := Call(self.command, self.path, self.headers, body, self.rfile.read))
        reply = self.server.respond(call)
        self.send_response_only(reply.status)
        for name, value in {**reply.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in reply.chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_DELETE = do_POST
