"""The dialects' routes, under the same credentials and limits as the operations."""

import asyncio
from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from memwarden import InvalidObjectError, MGPError

from ..calling.in_process import InProcess
from ..contract.problems import invalid
from ..governance.core.identity import UNKNOWN, Identity
from ..governance.gateway import Gateway
from ..ids import new_request_id
from . import replies
from .callers import body_from, identify, told_to
from .requests import LIGHT_BODY_BYTES, Headers, named_in, read_json

if TYPE_CHECKING:
    from ..dialects.routing import Response, Route, Routes

# Where the routes under each prefix are.
DIALECTS = {
    "/v1/memories": "memwarden_gateway.dialects.amp.routes:ROUTES",
    "/memorywire/": "memwarden_gateway.dialects.memorywire.routes:ROUTES",
}
PREFIXES = tuple(DIALECTS)


class DialectRoute:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._tables: dict[str, Routes] = {}
        self._loading = asyncio.Lock()

    async def respond(self, scope: Scope, receive: Receive, headers: Headers) -> tuple[str, replies.Reply, Identity]:
        """The operation's name comes first."""
        table = await self._table(scope)
        gateway, operation = self._gateway, table.dialect
        try:
            identity = (await identify(gateway, headers, operation)).as_agent()
        except MGPError as error:
            return operation, _failure(table, error), UNKNOWN
        try:
            route, path = _route_of(table, scope)
            operation = f"{table.dialect}/{route.name}"
            response = await self._answer(table.dialect, route, path, scope, receive, headers, identity)
            return operation, _as_reply(replies.Reply(new_request_id(), 200, b""), response), identity
        except ClientDisconnect:
            raise
        except Exception as error:
            return operation, _failure(table, told_to(identity, error)), identity

    async def refuse(self, scope: Scope, error: MGPError) -> tuple[str, replies.Reply]:
        table = await self._table(scope)
        return table.dialect, _failure(table, error)

    async def _table(self, scope: Scope) -> "Routes":
        prefix = next(filter(scope["path"].startswith, PREFIXES))
        if prefix not in self._tables:
            async with self._loading:
                self._tables[prefix] = await asyncio.to_thread(resolve_name, DIALECTS[prefix])
        return self._tables[prefix]

    async def _answer(
        self,
        dialect: str,
        route: "Route",
        path: dict[str, str],
        scope: Scope,
        receive: Receive,
        headers: Headers,
        identity: Identity,
    ) -> "Response":
        from ..dialects.routing import Request

        gateway, settings = self._gateway, self._gateway.settings
        named = named_in(scope, headers, settings, identity)
        body = await body_from(identity, receive, headers, settings)
        send = InProcess(gateway, identity, named.tenant, len(body) > LIGHT_BODY_BYTES)
        try:
            document = await read_json(body, settings) if body else None
            readable = {name.decode("latin-1"): value.decode("latin-1") for name, value in headers.items()}
            memories = replace(send.memories("agent", named), channel=dialect)
            # A stranger's call goes as far as the gateway's door, which records it.
            return await route.handle(
                memories, Request(path, _query_of(scope), readable, document, gateway.check_ready)
            )
        finally:
            if identity.role is None or not send.was_used:
                gateway.admit_unrecorded(identity)


def _route_of(table: "Routes", scope: Scope) -> tuple["Route", dict[str, str]]:
    try:
        # An id may hold a slash, so the path is split before it is decoded.
        segments = [unquote(segment, errors="strict") for segment in scope["raw_path"].decode().split("/")]
    except UnicodeDecodeError:
        raise invalid("path", "is not UTF-8") from None
    matching = [(route, path) for route in table.routes if (path := route.match(segments)) is not None]
    for route, path in matching:
        if route.method == scope["method"]:
            return route, path
    allowed = ", ".join(sorted({route.method for route, _ in matching}))
    message = f"{scope['method']} {scope['path'][:200]}: {f'use {allowed}' if allowed else 'no such route'}."
    details = {"reason": "no_such_route", **({"allow": allowed} if allowed else {})}
    raise InvalidObjectError(message, details, status=405 if allowed else 404)


def _query_of(scope: Scope) -> dict[str, str]:
    try:
        pairs = parse_qsl(scope["query_string"].decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise invalid("query", "is not UTF-8") from None
    if len(query := dict(pairs)) != len(set(pairs)):
        raise invalid("query", "a parameter was sent with several values")
    return query


def _failure(table: "Routes", error: MGPError) -> replies.Reply:
    response = table.as_error(error)
    if allowed := error.details.get("allow"):
        response = replace(response, headers={**response.headers, "Allow": allowed})
    return _as_reply(replies.failure(error), response)


def _as_reply(reply: replies.Reply, response: "Response") -> replies.Reply:
    body = response.body if isinstance(response.body, bytes) else to_json(response.body)
    headers = [(name.lower().encode(), value.encode()) for name, value in response.headers.items()]
    return reply._replace(status=response.status, body=body, own_headers=headers)
