"""Relays one request to the model server, and its reply as it arrives."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

import anyio
import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Send

PREFIX = "/v1"
MEMORY_HEADER = "MGP-Memory"
MAX_COPIED_BYTES = 32 * 2**20

_HOP_BY_HOP = {b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade", b"expect", b"host"}
_NOT_FOR_UPSTREAM = (b"mgp-", b"x-mgp-", b"proxy-")
_READABLE_ENCODINGS = ("gzip", "deflate", "identity")
# How long a model may think is for the runtime to decide: its hanging up ends the call.
_TIMEOUT = httpx.Timeout(None, connect=10)
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=4)


@dataclass
class Copy:
    """What the runtime was sent of a successful reply. Without `headers`, there was none."""

    headers: httpx.Headers | None = None
    body: bytearray = field(default_factory=bytearray)


class Upstream:
    def __init__(self, url: str) -> None:
        self._base = base_url(url)
        self._http = httpx.AsyncClient(limits=_LIMITS)

    async def close(self) -> None:
        await self._http.aclose()

    async def relay(
        self, request: Request, body: bytes | AsyncIterator[bytes], send: Send, note: str, copy: Copy | None = None
    ) -> None:
        """Returns when the reply ends or either side hangs up."""
        is_sent = anyio.Event()

        async def upload(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
            async for chunk in chunks:
                yield chunk
            is_sent.set()

        async def cancel_on_disconnect() -> None:
            if not isinstance(body, bytes):
                await is_sent.wait()
            while (await request.receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(cancel_on_disconnect)
            with suppress(ClientDisconnect):
                await self._exchange(request, body if isinstance(body, bytes) else upload(body), send, note, copy)
            tasks.cancel_scope.cancel()

    async def _exchange(
        self, request: Request, body: bytes | AsyncIterator[bytes], send: Send, note: str, copy: Copy | None
    ) -> None:
        try:
            reply = await self._http.send(self._outgoing(request, body, is_read=copy is not None), stream=True)
        except httpx.InvalidURL:
            refusal = _error(400, "invalid_request_error", "invalid_path", f"The path must stay under {PREFIX}/.", note)
            return await refusal(request.scope, request.receive, send)
        except httpx.TransportError as error:
            message = f"The model server did not answer ({type(error).__name__})."
            failure = _error(502, "server_error", "upstream_unavailable", message, note)
            return await failure(request.scope, request.receive, send)
        try:
            # The sidecar's own server adds a date.
            headers = [pair for pair in _end_to_end(reply.headers.raw) if pair[0] != b"date"]
            headers.append((MEMORY_HEADER.lower().encode(), note.encode()))
            await send({"type": "http.response.start", "status": reply.status_code, "headers": headers})
            if copy and reply.is_success:
                copy.headers = reply.headers
            async for chunk in reply.aiter_raw():
                if copy and len(copy.body) < MAX_COPIED_BYTES:
                    copy.body += chunk
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})
        except httpx.TransportError:
            # Left unfinished, the connection is dropped, so the runtime cannot take half a reply for a whole one.
            pass
        finally:
            with anyio.CancelScope(shield=True):
                await reply.aclose()

    def _outgoing(self, request: Request, body: bytes | AsyncIterator[bytes], *, is_read: bool) -> httpx.Request:
        """Not made by the client, which would add its own headers, and one caller's cookies to another's request."""
        path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
        if not path.startswith(f"{PREFIX}/") or ".." in unquote(path).split("/"):
            raise httpx.InvalidURL(path)
        pairs = _end_to_end(request.headers.raw)
        headers = httpx.Headers([pair for pair in pairs if not pair[0].startswith(_NOT_FOR_UPSTREAM)])
        if isinstance(body, bytes):
            headers.pop("content-length", None)
        if is_read:
            offers = headers.get_list("accept-encoding", split_commas=True)
            readable = [offer for offer in offers if offer.partition(";")[0].strip().lower() in _READABLE_ENCODINGS]
            headers["accept-encoding"] = ", ".join(readable) or "identity"
        url = self._base + path.removeprefix(PREFIX) + (f"?{query}" if query else "")
        return httpx.Request(
            request.method, url, headers=headers, content=body, extensions={"timeout": _TIMEOUT.as_dict()}
        )


def base_url(url: str) -> str:
    """What stands for /v1. Raises ValueError."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo or parsed.query or parsed.fragment:
        raise ValueError("--upstream must be a base URL with no password or query, such as http://127.0.0.1:8000/v1.")
    return str(parsed.copy_with(path=parsed.path.rstrip("/") or PREFIX))


def _end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    pairs = [(name.lower(), value) for name, value in headers]
    named = {each.strip() for name, value in pairs if name == b"connection" for each in value.lower().split(b",")}
    return [pair for pair in pairs if pair[0] not in _HOP_BY_HOP and pair[0] not in named]


def _error(status: int, kind: str, code: str, message: str, note: str) -> JSONResponse:
    error = {"message": message, "type": kind, "param": None, "code": code}
    return JSONResponse({"error": error}, status, {MEMORY_HEADER: note})
