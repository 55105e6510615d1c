"""MGP envelopes as HTTP responses."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import Send

from memwarden import MGPError
from memwarden.protocol import MGP_VERSION, WireModel

from ..ids import new_request_id

_UNFIT_FOR_A_HEADER = re.compile(r"[^!-~]+")
_LONGEST_HEADER = 2048
_ON_EVERY_REPLY = [(b"content-type", b"application/json"), (b"mgp-version", MGP_VERSION.encode())]


class Reply(NamedTuple):
    request_id: str
    status: int
    body: bytes
    reason: str | None = None
    """Why it was refused, for the log."""
    retry_after: int | None = None
    own_headers: Sequence[tuple[bytes, bytes]] = ()

    async def send(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers()})
        await send({"type": "http.response.body", "body": self.body})

    def as_response(self) -> Response:
        response = Response(self.body, self.status)
        response.raw_headers = self.headers()
        return response

    def headers(self) -> list[tuple[bytes, bytes]]:
        echoed = _UNFIT_FOR_A_HEADER.sub(lambda found: quote(found[0]), self.request_id)[:_LONGEST_HEADER]
        headers = [*_ON_EVERY_REPLY, (b"content-length", b"%d" % len(self.body)), (b"mgp-request-id", echoed.encode())]
        if self.own_headers:
            headers = list(dict([*headers, *self.own_headers]).items())
        if self.retry_after:
            headers.append((b"retry-after", b"%d" % self.retry_after))
        return [*headers, (b"www-authenticate", b"Bearer")] if self.status == 401 else headers


def ok(request_id: str, data: WireModel, status: int = 200) -> Reply:
    body = b'{"request_id":%b,"status":"ok","error":null,"data":%b}' % (to_json(request_id), _encoded(data))
    return Reply(request_id, status, body)


def bare(data: WireModel) -> Reply:
    return Reply(new_request_id(), 200, _encoded(data))


def failure(error: MGPError, request_id: str | None = None) -> Reply:
    request_id = request_id or new_request_id()
    body = to_json({"request_id": request_id, "status": "error", "error": error.to_object().to_wire(), "data": None})
    reason = error.details.get("reason", error.code)
    return Reply(request_id, error.status, body, reason, error.details.get("retry_after_seconds"))


def _encoded(data: WireModel) -> bytes:
    return data.__pydantic_serializer__.to_json(data, exclude_unset=True)
