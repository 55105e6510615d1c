"""The routes that take no envelope: capabilities, the probes, metrics, the API docs, and any other path's error."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from memwarden import BackendError, InvalidObjectError, MGPError, __version__
from memwarden.protocol import MGP_VERSION

from ..governance.gateway import Gateway
from . import replies
from .api_docs import ApiDocs
from .console_route import ConsoleRoute
from .requests import credential_of


def create_pages(gateway: Gateway, posted_paths: Collection[str], is_stopping: Callable[[], bool]) -> Starlette:
    adapter = gateway.settings.adapter

    async def no_such_route(request: Request, error: HTTPException) -> Response:
        path = request.scope["path"]
        if path in posted_paths:
            error = HTTPException(405, headers={"Allow": "POST"})
        message = f"{request.method} {path[:200]}: {error.detail}. The routes are listed at /docs."
        refusal = InvalidObjectError(message, {"reason": "no_such_route"}, status=error.status_code)
        response = replies.failure(refusal).as_response()
        response.headers.update(error.headers or {})
        return response

    async def refused(_: Request, error: MGPError) -> Response:
        return replies.failure(error).as_response()

    async def capabilities(request: Request) -> Response:
        identity = await gateway.identify(credential_of(dict(request.scope["headers"])))
        return replies.bare(gateway.capabilities(identity)).as_response()

    async def healthz(_: Request) -> Response:
        return JSONResponse({"status": "ok", "service": "memwarden", "version": __version__})

    async def readyz(_: Request) -> Response:
        if is_stopping():
            details = {"backend": "gateway", "reason": "shutting_down", "retryable": True}
            raise BackendError("The gateway is shutting down.", details, status=503)
        try:
            await gateway.check_ready()
        except BackendError as error:
            raise BackendError(error.message, error.details, status=503) from None
        return JSONResponse({"status": "ready", "adapter": adapter})

    async def metrics(request: Request) -> Response:
        await gateway.require_operator(credential_of(dict(request.scope["headers"])))
        body = await asyncio.to_thread(gateway.metrics.render, await gateway.work_owed())
        return Response(body, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def version(_: Request) -> Response:
        return JSONResponse(
            {"name": "memwarden", "version": __version__, "protocol_version": MGP_VERSION, "adapter": adapter}
        )

    async def home(_: Request) -> Response:
        return RedirectResponse("docs")

    pages = {
        "/mgp/capabilities": capabilities,
        "/healthz": healthz,
        "/readyz": readyz,
        "/metrics": metrics,
        "/version": version,
        "/": home,
    }
    handlers: dict[Any, Any] = {MGPError: refused, HTTPException: no_such_route}
    routes = [Route(path, page) for path, page in pages.items()]
    routes += ConsoleRoute(gateway).routes()
    app = Starlette(routes=[*routes, *ApiDocs(handlers).routes()], exception_handlers=handlers)
    app.router.redirect_slashes = False
    app.state.is_stopping = is_stopping
    return app
