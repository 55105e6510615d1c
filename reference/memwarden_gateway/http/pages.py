"""The routes that FastAPI serves: capabilities, the probes, the API docs, and the error for any other path."""

from collections.abc import Collection

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from memwarden import BackendError, InvalidObjectError, MGPError, __version__
from memwarden.protocol import MGP_VERSION

from ..contract.openapi_document import openapi_document
from ..governance.gateway import Gateway
from . import replies
from .requests import credential_of


def create_pages(gateway: Gateway, posted_paths: Collection[str]) -> FastAPI:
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
        identity = gateway.identify(credential_of(dict(request.scope["headers"])))
        return replies.bare(gateway.capabilities(identity)).for_fastapi()

    @app.get("/healthz")
    async def healthz() -> Response:
        return JSONResponse({"status": "ok", "service": "memwarden", "version": __version__})

    @app.get("/readyz")
    async def readyz() -> Response:
        try:
            await gateway.check_ready()
        except BackendError as error:
            raise BackendError(error.message, error.details, status=503) from None
        return JSONResponse({"status": "ready", "adapter": adapter})

    @app.get("/version")
    async def version() -> Response:
        return JSONResponse(
            {"name": "memwarden", "version": __version__, "protocol_version": MGP_VERSION, "adapter": adapter}
        )

    @app.get("/")
    async def home() -> Response:
        return RedirectResponse("docs")

    return app
