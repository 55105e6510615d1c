"""Mounts the console, which is loaded at its first request so that the start does not wait for it."""

from functools import cached_property

from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ..governance.gateway import Gateway


class ConsoleRoute:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    def routes(self) -> list[Route]:
        return [Route("/console", self), Route("/console/{path:path}", self)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._console(scope, receive, send)

    @cached_property
    def _console(self) -> ASGIApp:
        from ..console.app import Console

        return Console(self._gateway)
