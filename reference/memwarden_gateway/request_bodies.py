"""Reads a request's body up to a limit, for every door that speaks HTTP."""

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from .contract.problems import invalid, over_limit

SETTING = "max_body_bytes"
_COMPRESSIONS = frozenset({b"gzip", b"deflate", b"br", b"zstd"})


async def body_of(receive: Receive, headers: dict[bytes, bytes], limit: int, setting: str = SETTING) -> bytearray:
    if headers.get(b"content-encoding") in _COMPRESSIONS:
        raise invalid("Content-Encoding", "a compressed body is not accepted")
    body, size = bytearray(), int(headers.get(b"content-length", 0))
    while size <= limit:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        size = len(body)
        if size <= limit and not message.get("more_body"):
            return body
    raise over_limit("body", setting, limit, "bytes", status=413)
