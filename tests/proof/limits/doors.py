"""Every way in over HTTP, from the route tables, and a client that can send what no library would."""

import json
import socket
from contextlib import suppress
from http.client import HTTPResponse
from pkgutil import resolve_name
from typing import NamedTuple

from memwarden_gateway.console.registry import all_pages
from memwarden_gateway.console.signing_in import PATH as SIGN_IN
from memwarden_gateway.console.signing_in import session_views
from memwarden_gateway.http.app import _POSTED
from memwarden_gateway.http.dialect_route import DIALECTS

CHUNKED = {"Transfer-Encoding": "chunked"}


class Door(NamedTuple):
    method: str
    path: str


def dialect_doors():
    routes = [route for table in DIALECTS.values() for route in resolve_name(table).routes]
    return [Door(route.method, route.pattern.format(id="m1")) for route in routes]


def console_forms():
    views = [("POST", SIGN_IN), *session_views(None), *(route for page in all_pages() for route in page.views)]
    return [Door(method, f"/console{path}") for method, path in views if method == "POST"]


def all_doors():
    return [*(Door("POST", path) for path in sorted(_POSTED)), *dialect_doors(), *console_forms()]


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def details(self):
        return json.loads(self.text)["error"]["details"]


class Wire:
    def __init__(self, url):
        self.host = url.removeprefix("http://")
        self.socket = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def head(self, door, headers):
        lines = [f"{door.method} {door.path} HTTP/1.1", f"Host: {self.host}"]
        return "\r\n".join([*lines, *(f"{name}: {value}" for name, value in headers.items()), "", ""]).encode()

    def start(self, door, headers, body=b""):
        self.send(self.head(door, headers) + body)
        return self

    def send(self, data):
        """False once the server has hung up."""
        with suppress(ConnectionError):
            self.socket.sendall(data)
            return True
        return False

    def pour(self, piece, most_bytes=200 * 2**20):
        """Sends it again and again. The server must hang up."""
        sent = 0
        while self.send(piece):
            sent += len(piece)
            assert sent < most_bytes, "the server takes input without end"
        return self

    def answer(self):
        with HTTPResponse(self.socket) as response:
            response.begin()
            return Answer(response.status, dict(response.headers), response.read().decode())

    def rest(self):
        """All that comes until the server hangs up."""
        received = bytearray()
        with suppress(ConnectionError):
            while piece := self.socket.recv(2**20):
                received += piece
        return bytes(received)


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def ask(url, door, headers, body=b""):
    with Wire(url) as wire:
        return wire.start(door, headers, body).answer()
