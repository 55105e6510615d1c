"""`/memorywire/`. The protocol defines no errors, so they are MGP's."""

from functools import partial

from memwarden import BackendError, MGPError
from memwarden._calling import new_request_id

from ...calling.memories import Memories
from ..routing import Request, Response, Route, Routes
from .operations import OPERATIONS, perform
from .records import STORE


async def _operate(operation: str, memories: Memories, request: Request) -> Response:
    return Response(await perform(operation, memories, request.body))


async def _health(_: Memories, request: Request) -> Response:
    try:
        await request.check_ready()
    except BackendError as error:
        raise BackendError(error.message, error.details, status=503) from None
    return Response({"status": "ok", "backend": STORE})


def _as_error(error: MGPError) -> Response:
    body = {"request_id": new_request_id(), "status": "error", "error": error.to_object().to_wire(), "data": None}
    return Response(body, error.status)


ROUTES = Routes(
    "memorywire",
    [
        *(Route("POST", f"/memorywire/{name}", name, partial(_operate, name)) for name in OPERATIONS),
        Route("GET", "/memorywire/health", "health", _health),
    ],
    _as_error,
)
