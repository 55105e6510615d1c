"""The routes."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from memwarden import BackendError, InvalidObjectError, MGPError, UnsupportedCapabilityError, __version__
from memwarden.protocol import MGP_VERSION, WireModel
from memwarden.protocol._endpoints import ENDPOINTS, Endpoint

from ..contract.openapi_document import openapi_document
from ..governance.gateway import Gateway, internal_error
from ..governance.identity import Identity, unauthenticated
from . import replies
from .browser_guard import BrowserGuard
from .requests import credential_of, document_of, request_id_of, tenant_of

Perform: TypeAlias = Callable[[Any, Identity, str | None], Awaitable[WireModel]]

# Enough of a stranger's request to record who it claimed to be.
_STRANGERS_BODY_BYTES = 64 * 1024
_UNSERVED_OPERATIONS = ("export", "import", "sync", "tasks/get", "tasks/cancel")


class _Posted:
    """A plain ASGI endpoint: the gateway validates requests itself, so FastAPI's own parsing would be paid twice."""

    def __init__(self, gateway: Gateway, perform: Perform) -> None:
        self._gateway = gateway
        self._perform = perform

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except ClientDisconnect:
            return
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        settings = self._gateway.settings
        identity = self._gateway.identify(credential_of(request.headers))
        request_id = None
        try:
            limit = settings.max_body_bytes if identity.role else _STRANGERS_BODY_BYTES
            document = await document_of(request, settings, limit)
            request_id = request_id_of(document, settings)
            data = await self._perform(document, identity, tenant_of(request.headers, settings))
            return replies.ok(document["request_id"], data)
        except MGPError as error:
            return replies.failure(error if identity.role else unauthenticated(), request_id)
        except ClientDisconnect:
            raise
        except Exception as error:
            return replies.failure(internal_error(error), request_id)


def create_app(gateway: Gateway) -> FastAPI:
    settings = gateway.settings

    def enveloped(endpoint: Endpoint[Any]) -> Route:
        return Route(endpoint.path, _Posted(gateway, partial(gateway.call, endpoint)), methods=["POST"])

    async def initialize(document: Any, identity: Identity, _: str | None) -> WireModel:
        return gateway.initialize(document, identity)

    async def unserved(*_: object) -> WireModel:
        raise UnsupportedCapabilityError("This gateway does not serve the interop profile.", {"profile": "interop"})

    app = FastAPIOffline(
        title="Memwarden",
        routes=[
            *map(enveloped, ENDPOINTS),
            Route("/mgp/initialize", _Posted(gateway, initialize), methods=["POST"]),
            *(Route(f"/mgp/{name}", _Posted(gateway, unserved), methods=["POST"]) for name in _UNSERVED_OPERATIONS),
        ],
        redoc_url=None,
        redirect_slashes=False,
        # FastAPI's own telemetry can record exception messages, which may quote a memory.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={MGPError: lambda _, error: replies.failure(error), HTTPException: _routing_failure},
    )
    app.openapi = openapi_document  # type: ignore[method-assign]
    if settings.auth_mode == "off":
        app.add_middleware(BrowserGuard, loopback_only=not settings.allow_unauthenticated_network)

    @app.get("/mgp/capabilities")
    async def capabilities(request: Request) -> Response:
        return replies.bare(gateway.capabilities(gateway.identify(credential_of(request.headers))))

    @app.get("/healthz")
    async def healthz() -> Response:
        return JSONResponse({"status": "ok", "service": "memwarden", "version": __version__})

    @app.get("/readyz")
    async def readyz() -> Response:
        try:
            await gateway.check_ready()
        except BackendError as error:
            raise BackendError(error.message, error.details, status=503) from None
        return JSONResponse({"status": "ready", "adapter": settings.adapter})

    @app.get("/version")
    async def version() -> Response:
        return JSONResponse(
            {"name": "memwarden", "version": __version__, "protocol_version": MGP_VERSION, "adapter": settings.adapter}
        )

    @app.get("/")
    async def home() -> Response:
        return RedirectResponse("docs")

    return app


async def _routing_failure(request: Request, error: HTTPException) -> Response:
    message = f"{request.method} {request.scope['path'][:200]}: {error.detail}. The routes are listed at /docs."
    response = replies.failure(InvalidObjectError(message, {"reason": "no_such_route"}, status=error.status_code))
    response.headers.update(error.headers or {})
    return response
