"""Keeps web pages away from a gateway that needs no credential.

A page can post to loopback directly, which Origin shows, or through a name of its own that it has pointed at
loopback, which Host shows.
"""

from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden import PolicyDeniedError

from ..settings import is_loopback
from .replies import failure


class BrowserGuard:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._problem(Headers(scope=scope)) if scope["type"] == "http" else None
        handler = failure(PolicyDeniedError(problem, {"reason": "foreign_origin"})) if problem else self._app
        await handler(scope, receive, send)

    def _problem(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        if self._loopback_only and not _names_loopback(host):
            return "Without authentication, the Host header must name a loopback address."
        if origin is not None and origin.lower().partition("://")[2] != host.lower():
            return "Without authentication, requests from another Origin are refused."
        return None


@lru_cache(maxsize=64)
def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
