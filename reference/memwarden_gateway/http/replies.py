"""MGP envelopes as HTTP responses."""

import string
from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import MGP_VERSION, WireModel

from ..ids import new_key

_HEADER_SAFE = string.punctuation
_LONGEST_HEADER = 2048


def ok(request_id: str, data: WireModel) -> Response:
    body = b'{"request_id":%b,"status":"ok","error":null,"data":%b}' % (to_json(request_id), _encoded(data))
    return _response(request_id, 200, body)


def bare(data: WireModel) -> Response:
    return _response(minted_request_id(), 200, _encoded(data))


def failure(error: MGPError, request_id: str | None = None) -> Response:
    request_id = request_id or minted_request_id()
    body = to_json({"request_id": request_id, "status": "error", "error": error.to_object().to_wire(), "data": None})
    response = _response(request_id, error.status, body)
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def minted_request_id() -> str:
    return f"req_{new_key()}"


def _encoded(data: WireModel) -> bytes:
    return data.__pydantic_serializer__.to_json(data, exclude_unset=True)


def _response(request_id: str, status: int, body: bytes) -> Response:
    in_header = quote(request_id, safe=_HEADER_SAFE)[:_LONGEST_HEADER]
    headers = {"MGP-Request-Id": in_header, "MGP-Version": MGP_VERSION}
    return Response(body, status, headers, "application/json")
