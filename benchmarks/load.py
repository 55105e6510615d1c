"""A closed-loop HTTP load generator, kept light because it shares the cores with the server."""

import asyncio
import math
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self, cast

from . import BenchmarkError
from .servers import HOST

_GRACE_SECONDS = 120
_LONGEST_SECONDS = 7200
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Request(NamedTuple):
    wire: bytes
    # A good reply holds these bytes at least this often. Counting them is far cheaper than parsing JSON.
    expected: bytes
    at_least: int = 1
    is_timed: bool = True


@dataclass(frozen=True)
class Figures:
    rate: float
    p50_ms: float
    p95_ms: float
    p99_ms: float
    items_per_reply: float
    generator_cores: float

    @classmethod
    def median(cls, rounds: Sequence[Self]) -> Self:
        return cls(*(statistics.median(getattr(each, field.name) for each in rounds) for field in fields(cls)))


def post(path: str, body: bytes, key: str | None = None) -> bytes:
    head = f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return (f"{head}\r\nX-MGP-API-Key: {key}" if key else head).encode() + b"\r\n\r\n" + body


def send_all(port: int, requests: Iterator[Request], connections: int = 1) -> Figures:
    figures = drive(port, requests, connections, _LONGEST_SECONDS)
    if next(requests, None):
        raise BenchmarkError(f"The requests were not all answered within {_LONGEST_SECONDS} s.")
    return figures


def drive(port: int, requests: Iterator[Request], connections: int, seconds: float) -> Figures:
    """Sends until the time or the requests run out, then waits for the replies still due. A bad reply raises."""
    try:
        return asyncio.run(_drive(port, requests, connections, seconds))
    except TimeoutError:
        raise BenchmarkError(f"A reply took more than {_GRACE_SECONDS} s.") from None
    except OSError as error:
        raise BenchmarkError(f"Cannot reach the server: {error}") from None


async def _drive(port: int, requests: Iterator[Request], connections: int, seconds: float) -> Figures:
    loop = asyncio.get_running_loop()
    pool: list[_Connection] = []
    try:
        for _ in range(connections):
            pool.append((await loop.create_connection(lambda: _Connection(requests), HOST, port))[1])
        started, cpu_started = time.perf_counter(), time.process_time()
        async with asyncio.timeout(seconds + _GRACE_SECONDS):
            await asyncio.gather(*(connection.run_until(started + seconds) for connection in pool))
        elapsed, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    finally:
        for connection in pool:
            connection.close()
    latencies = sorted(latency for connection in pool for latency in connection.latencies)
    if not latencies:
        raise BenchmarkError("There was no request to send.")
    p50, p95, p99 = (1000 * latencies[math.ceil(share * len(latencies)) - 1] for share in (0.5, 0.95, 0.99))
    items = sum(connection.items for connection in pool)
    return Figures(len(latencies) / elapsed, p50, p95, p99, items / len(latencies), cpu / elapsed)


class _Connection(asyncio.Protocol):
    """One keep-alive connection with one request in flight."""

    def __init__(self, requests: Iterator[Request]) -> None:
        self.latencies: list[float] = []
        self.items = 0
        self._requests = requests
        self._request = Request(b"", b"")
        self._received = b""
        self._sent_at = self._deadline = 0.0
        self._finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def run_until(self, deadline: float) -> asyncio.Future[None]:
        self._deadline = deadline
        self._send_next()
        return self._finished

    def close(self) -> None:
        self._finished.cancel()
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, has_head, body = self._received.partition(b"\r\n\r\n")
        if not has_head:
            return
        length = _CONTENT_LENGTH.search(head)
        if length and len(body) < int(length[1]):
            return
        items = body.count(self._request.expected)
        if not (length and head.startswith(b"HTTP/1.1 200 ") and items >= self._request.at_least):
            self._fail(f"Wanted 200 with {self._request.expected!r}, got {self._received[:900]!r}")
            return
        if self._request.is_timed:
            self.latencies.append(time.perf_counter() - self._sent_at)
            self.items += items
        self._received = b""
        self._send_next()

    def connection_lost(self, exc: Exception | None) -> None:
        self._fail("The server closed the connection")

    def _send_next(self) -> None:
        if self._finished.done():
            return
        is_wanted = not self.latencies or time.perf_counter() < self._deadline
        if is_wanted and (request := next(self._requests, None)):
            self._request, self._sent_at = request, time.perf_counter()
            self._transport.write(request.wire)
        else:
            self._finished.set_result(None)

    def _fail(self, problem: str) -> None:
        if not self._finished.done():
            self._finished.set_exception(BenchmarkError(f"{problem}\nThe request was {self._request.wire[:900]!r}"))
