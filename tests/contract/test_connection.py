import socket

import httpx


def test_interim_pipelined_and_closing_replies_all_arrive(start_process):
    url = httpx.URL(start_process().url)
    with socket.create_connection((url.host, url.port), timeout=30) as connection, connection.makefile("rb") as replies:
        head = b"POST /mgp/get HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n"
        connection.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert replies.readline() == b"HTTP/1.1 100 Continue\r\n"
        connection.sendall(b"{}" + head + b"\r\n{}" + head + b"Connection: close\r\n\r\n{}")
        rest = replies.read()
    assert rest.count(b"HTTP/1.1 400 ") == rest.count(b'"data":null}') == 3
