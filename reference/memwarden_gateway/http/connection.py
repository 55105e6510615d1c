"""uvicorn's connection, which by itself waits for a client for ever and holds a head of any size."""

import asyncio
import sys
from operator import attrgetter
from typing import Any, cast

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from memwarden import InvalidObjectError, MGPError

from ..overload import overloaded
from ..settings import Settings
from . import replies

LARGEST_HEAD_BYTES = 64 * 1024
LEAST_BYTES_A_TIMEOUT = 64 * 1024
# Many clients read no reply until they have sent the whole body.
_MOST_DISCARDED_BYTES = 64 * 2**20
_MOST_PIPELINED = 100
_CONNECTIONS_A_REQUEST = 4
_LEAST_CONNECTIONS = 256
_FILES_FOR_STORAGE = 256
_USUAL = Settings.model_construct()


def most_connections(settings: Settings) -> int:
    """Leaves the store files to open, where the system allows a process few."""
    wanted = max(_CONNECTIONS_A_REQUEST * settings.max_requests, _LEAST_CONNECTIONS)
    if sys.platform != "win32":
        import resource

        if (files := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) != resource.RLIM_INFINITY:
            return min(wanted, max(files - _FILES_FOR_STORAGE, files // 2))
    return wanted


class Connection(HttpToolsProtocol):
    def __init__(self, *, settings: Settings | None = None, **for_uvicorn: Any) -> None:
        super().__init__(**for_uvicorn)
        self._settings = settings or _USUAL
        self._is_arriving = False
        self._head_bytes = self._discarded = 0
        self._to_parse_again, self._head_end = b"", 0
        self._progress = 0
        """Bytes of bodies received. A whole head or request counts as all that a timeout asks for."""
        self._progress_seen: int | None = 0
        """At the last look, if the client was awaited then."""
        self.heard_at = self.loop.time()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._gathering = _Gathering(transport)
        super().connection_made(cast(asyncio.Transport, self._gathering))
        self._next_look = self.loop.call_later(self._settings.client_timeout_seconds, self._look)
        if len(self.connections) > (most := most_connections(self._settings)):
            # The newcomer may be a health probe, so it is the longest silent one that goes.
            awaited = (each for each in self.connections if isinstance(each, Connection) and each.is_awaited)
            min(awaited, key=attrgetter("heard_at")).drop(overloaded("connections", most))

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        super().connection_lost(exc)

    @property
    def is_awaited(self) -> bool:
        """Whether it is the client's turn to send or to read."""
        if self.transport.get_write_buffer_size():
            return True
        return not self.flow.read_paused and (self._is_arriving or not self.cycle or self.cycle.response_complete)

    def drop(self, error: MGPError) -> None:
        """Says why, unless the client would take that for part of another reply."""
        self.connections.discard(self)
        cycle = self.cycle
        is_unanswered = not cycle or (not cycle.response_started if cycle.more_body else cycle.response_complete)
        if is_unanswered and not self.pipeline and (self._is_arriving or error.status == 503):
            reply = replies.failure(error)
            head = b"".join(b"%b: %b\r\n" % header for header in reply.headers())
            self.transport.write(b"%b%bconnection: close\r\n\r\n%b" % (STATUS_LINE[reply.status], head, reply.body))
        if self.transport.get_write_buffer_size():
            self.transport.abort()
        else:
            self.transport.close()

    def data_received(self, data: bytes) -> None:
        self.heard_at = self.loop.time()
        while data and not self.transport.is_closing():
            room = LARGEST_HEAD_BYTES - self._head_bytes
            piece, data = data[:room], data[room:]
            self._head_bytes += len(piece)
            super().data_received(piece)
            if self._head_bytes == LARGEST_HEAD_BYTES:
                self.drop(_head_too_large())
            if self._to_parse_again:
                data, self._to_parse_again = self._to_parse_again + piece[self._head_end :] + data, b""

    def _should_upgrade(self) -> bool:
        return any(name == b"upgrade" for name, _ in self.headers)

    def handle_websocket_upgrade(self) -> None:
        """Declines every offer of another protocol. The parser skips such a request's body, so it is given it anew."""
        self._head_end = cast(HttpParserUpgrade, sys.exception()).args[0]
        start = b"%b %b HTTP/%b\r\n" % (self.parser.get_method(), self.url, self.scope["http_version"].encode())
        kept = b"".join(b"%b:%b\r\n" % header for header in self.headers if header[0] != b"upgrade")
        self._to_parse_again = start + kept + b"\r\n"
        self.parser = HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)

    def on_message_begin(self) -> None:
        self._is_arriving = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = self._discarded = 0
        self._progress += LEAST_BYTES_A_TIMEOUT
        if len(self.pipeline) < _MOST_PIPELINED:
            super().on_headers_complete()
        else:
            self.transport.close()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        if self.cycle.response_complete:
            self._discarded += len(body)
            if self._discarded > _MOST_DISCARDED_BYTES:
                self.transport.close()
        else:
            self._progress += len(body)
            super().on_body(body)

    def on_message_complete(self) -> None:
        self._is_arriving, self._head_bytes = False, 0
        self._progress += LEAST_BYTES_A_TIMEOUT
        super().on_message_complete()

    def _look(self) -> None:
        """One timer for the connection, since one for each request would slow them all."""
        seconds = self._settings.client_timeout_seconds
        self._next_look = self.loop.call_later(seconds, self._look)
        progress = self._progress + self._gathering.delivered()
        seen, self._progress_seen = self._progress_seen, progress if self.is_awaited else None
        if seen is not None and self.is_awaited and progress - seen < LEAST_BYTES_A_TIMEOUT:
            self.drop(_too_slow(seconds))


def _head_too_large() -> InvalidObjectError:
    message = f"headers: with the request line, over the limit of {LARGEST_HEAD_BYTES} bytes"
    details = {"field": "headers", "reason": "over_limit", "limit": LARGEST_HEAD_BYTES}
    return InvalidObjectError(message, details, status=431)


def _too_slow(seconds: float) -> InvalidObjectError:
    message = f"The request came too slowly: under {LEAST_BYTES_A_TIMEOUT} bytes in {seconds:g} s"
    details = {"reason": "too_slow", "setting": "client_timeout_seconds", "limit": seconds, "retryable": True}
    return InvalidObjectError(f"{message} (client_timeout_seconds).", details, status=408)


class _Gathering:
    """A transport that sends what was written in one turn of the loop together."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._call_soon = asyncio.get_running_loop().call_soon
        self._unsent: list[bytes] = []
        self._written = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._unsent:
            self._call_soon(self._send)
        self._unsent.append(data)

    def delivered(self) -> int:
        waiting = self._transport.get_write_buffer_size()
        if waiting and sys.platform == "linux":
            import fcntl
            import termios

            # The system holds megabytes more, and takes no others until a third of those have gone.
            held = fcntl.ioctl(self._transport.get_extra_info("socket").fileno(), termios.TIOCOUTQ, bytes(4))
            waiting += int.from_bytes(held, sys.byteorder)
        return self._written - waiting

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def close(self) -> None:
        self._send()
        self._transport.close()

    def _send(self) -> None:
        unsent, self._unsent = self._unsent, []
        if not self._transport.is_closing():
            self._transport.write(data := b"".join(unsent))
            self._written += len(data)
