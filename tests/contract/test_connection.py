import asyncio
import json
import socket
import sys

import httpx
import pytest

from memwarden_gateway.http.connection import _Gathering

OFFER = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


def test_interim_pipelined_and_closing_replies_all_arrive(start_process):
    url = httpx.URL(start_process().url)
    with socket.create_connection((url.host, url.port), timeout=30) as connection, connection.makefile("rb") as replies:
        head = b"POST /mgp/get HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n"
        connection.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert replies.readline() == b"HTTP/1.1 100 Continue\r\n"
        connection.sendall(b"{}" + head + b"\r\n{}" + head + b"Connection: close\r\n\r\n{}")
        rest = replies.read()
    assert rest.count(b"HTTP/1.1 400 ") == rest.count(b'"data":null}') == 3


def test_a_request_that_offers_http_2_keeps_its_body(start_process):
    """Java's own client makes this offer by default, as `curl --http2` does."""
    gateway = start_process()
    url, body = httpx.URL(gateway.url), json.dumps(gateway.agent("ana").envelope("search", {"query": "tea"})).encode()
    head = b"POST /mgp/search?a=b HTTP/1.1\r\nHost: localhost\r\n" + OFFER
    sized = head + b"Content-Length: %d\r\n" % len(body)
    chunked = head + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    with socket.create_connection((url.host, url.port), timeout=30) as connection, connection.makefile("rb") as replies:
        connection.sendall(sized + b"Expect: 100-continue\r\n\r\n")
        assert replies.readline() == b"HTTP/1.1 100 Continue\r\n"
        connection.sendall(body + chunked + sized + b"Connection: close\r\n\r\n" + body)
        rest = replies.read()
    assert rest.count(b"HTTP/1.1 200 ") == rest.count(b'"results":[]') == 3


@pytest.mark.anyio
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is asked how much it holds")
async def test_a_reader_is_credited_with_what_reached_it_and_not_with_what_the_system_holds():
    """The system takes megabytes in steps. Counted by those, a steady reader would seem to stand still between them."""
    loop, room = asyncio.get_running_loop(), 65536
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket() as reader:
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, room)
        reader.connect(listener.getsockname())
        reader.setblocking(False)
        transport, _ = await loop.connect_accepted_socket(asyncio.Protocol, listener.accept()[0])
        (gathering := _Gathering(transport)).write(bytes(32 * 2**20))
        read = 0
        try:
            while read < 2 * 2**20:
                read += len(await loop.sock_recv(reader, room))
                assert abs(gathering.delivered() - read) <= 6 * room
        finally:
            transport.abort()
