"""`/docs` and `/openapi.json`. Few gateways are asked for them, so FastAPI is loaded at the first request."""

import asyncio
from collections.abc import Mapping
from typing import Any

from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

_ASSETS = "/static-offline-docs"


class ApiDocs:
    def __init__(self, exception_handlers: Mapping[Any, Any]) -> None:
        self._exception_handlers = exception_handlers
        self._app: ASGIApp | None = None
        self._loading = asyncio.Lock()

    def routes(self) -> list[Route]:
        paths = ("/docs", "/docs/oauth2-redirect", "/openapi.json", _ASSETS + "/{name:path}")
        return [Route(path, self) for path in paths]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            self._app = self._app or await asyncio.to_thread(self._load)
        await self._app(scope, receive, send)

    def _load(self) -> ASGIApp:
        from fastapi_offline import FastAPIOffline

        from ..contract.openapi_document import openapi_document

        app = FastAPIOffline(
            title="Memwarden",
            redoc_url=None,
            static_url=_ASSETS,
            redirect_slashes=False,
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
            exception_handlers=self._exception_handlers,
        )
        app.openapi = openapi_document  # type: ignore[method-assign]
        return app
