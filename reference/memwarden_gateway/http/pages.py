"""The routes that FastAPI serves: capabilities, the probes, metrics, the API docs, and the error for any other path."""

import asyncio
import hmac
from collections.abc import Callable, Collection

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from memwarden import BackendError, InvalidObjectError, MGPError, PolicyDeniedError, __version__
from memwarden.protocol import MGP_VERSION

from ..contract.openapi_document import openapi_document
from ..governance.gateway import Gateway
from ..governance.identity import ADMIN, ANONYMOUS, unauthenticated
from . import replies
from .requests import credential_of


def create_pages(gateway: Gateway, posted_paths: Collection[str], is_stopping: Callable[[], bool]) -> FastAPI:
    adapter = gateway.settings.adapter

    async def no_such_route(request: Request, error: HTTPException) -> Response:
        path = request.scope["path"]
        if path in posted_paths:
            error = HTTPException(405, headers={"Allow": "POST"})
        message = f"{request.method} {path[:200]}: {error.detail}. The routes are listed at /docs."
        refusal = InvalidObjectError(message, {"reason": "no_such_route"}, status=error.status_code)
        response = replies.failure(refusal).for_fastapi()
        response.headers.update(error.headers or {})
        return response

    async def refused(_: Request, error: MGPError) -> Response:
        return replies.failure(error).for_fastapi()

    app = FastAPIOffline(
        title="Memwarden",
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={MGPError: refused, HTTPException: no_such_route},
    )
    app.openapi = openapi_document  # type: ignore[method-assign]

    @app.get("/mgp/capabilities")
    async def capabilities(request: Request) -> Response:
        identity = await gateway.identify(credential_of(dict(request.scope["headers"])))
        return replies.bare(gateway.capabilities(identity)).for_fastapi()

    @app.get("/healthz")
    async def healthz() -> Response:
        return JSONResponse({"status": "ok", "service": "memwarden", "version": __version__})

    @app.get("/readyz")
    async def readyz() -> Response:
        if is_stopping():
            details = {"backend": "gateway", "reason": "shutting_down", "retryable": True}
            raise BackendError("The gateway is shutting down.", details, status=503)
        try:
            await gateway.check_ready()
        except BackendError as error:
            raise BackendError(error.message, error.details, status=503) from None
        return JSONResponse({"status": "ready", "adapter": adapter})

    @app.get("/metrics")
    async def metrics(request: Request) -> Response:
        await _require_operator(gateway, credential_of(dict(request.scope["headers"])))
        body = await asyncio.to_thread(gateway.metrics.render, await gateway.work_owed())
        return Response(body, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/version")
    async def version() -> Response:
        return JSONResponse(
            {"name": "memwarden", "version": __version__, "protocol_version": MGP_VERSION, "adapter": adapter}
        )

    @app.get("/")
    async def home() -> Response:
        return RedirectResponse("docs")

    return app


async def _require_operator(gateway: Gateway, credential: bytes | None) -> None:
    """The figures span all tenants, so no tenant's credential reads them."""
    token = gateway.settings.metrics_token
    if token and credential and hmac.compare_digest(token.encode(), credential):
        return
    identity = await gateway.identify(credential)
    if identity.role is None or (token and identity is ANONYMOUS):
        raise unauthenticated(identity.problem)
    if identity not in (ADMIN, ANONYMOUS):
        raise PolicyDeniedError("Only admin.key and --metrics-token can read /metrics.", {"reason": "role_required"})
