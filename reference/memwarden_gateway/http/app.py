"""The ASGI application.

It takes the POST operations itself and hands the rest to Starlette. The gateway does its own validation and error
handling, so a framework's layers would only add to the cost of every request.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from memwarden import MGPError
from memwarden.protocol import TaskReply, WireModel
from memwarden.protocol._endpoints import ENDPOINTS, TASK_ENDPOINTS

from ..calling.headers import AS_AGENT_HEADER
from ..governance.core.identity import UNKNOWN, Identity
from ..governance.gateway import Gateway
from . import dialect_route, mcp_route, replies
from .admission import Admission
from .browser_guard import browser_refusal
from .callers import body_from, identify, told_to
from .pages import create_pages
from .request_log import RequestLog, answering
from .requests import LIGHT_BODY_BYTES, Headers, bounds_in, read_json, request_id_of, tenant_of

_ENVELOPED = {endpoint.path: endpoint for endpoint in ENDPOINTS}
_INITIALIZE = "/mgp/initialize"
_OF_TASKS = {endpoint.path: endpoint for endpoint in TASK_ENDPOINTS}
_POSTED = {*_ENVELOPED, *_OF_TASKS, _INITIALIZE, mcp_route.PATH}
_AS_AGENT = AS_AGENT_HEADER.lower().encode()
_UNCHECKED = Identity("unchecked", None)


class Application:
    def __init__(
        self, gateway: Gateway, log: RequestLog | None = None, is_stopping: Callable[[], bool] = lambda: False
    ) -> None:
        self._gateway = gateway
        self._log = log
        self._mcp = mcp_route.McpRoute(gateway)
        self._dialects = dialect_route.DialectRoute(gateway)
        self._pages = create_pages(gateway, _POSTED, is_stopping)
        self._admission = Admission(gateway.settings, self._serve, self._shed)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._admission(scope, receive, send)

    async def _shed(self, scope: Scope, send: Send, error: MGPError) -> None:
        path, started = scope["path"], time.perf_counter()
        if path.startswith(dialect_route.PREFIXES):
            operation, reply = await self._dialects.refuse(scope, error)
        elif path == mcp_route.PATH:
            operation, reply = "mcp", mcp_route.failure(error)
        else:
            operation, reply = path.removeprefix("/mgp/") if path in _POSTED else "page", replies.failure(error)
        self._note(operation, reply, None, _UNCHECKED, started)
        await reply.send(send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send, headers: Headers) -> None:
        if refusal := browser_refusal(headers, self._gateway.settings):
            reply = replies.failure(refusal)
        elif respond := self._responder(scope):
            try:
                reply = await respond(scope, receive, headers)
            except ClientDisconnect:
                return
        else:
            await self._pages(scope, receive, send)
            return
        await reply.send(send)

    def _responder(self, scope: Scope) -> Callable[[Scope, Receive, Headers], Awaitable[replies.Reply]] | None:
        if scope["method"] == "POST" and scope["path"] in _POSTED:
            return self._respond_in_mcp if scope["path"] == mcp_route.PATH else self._respond
        return self._respond_in_dialect if scope["path"].startswith(dialect_route.PREFIXES) else None

    async def _respond(self, scope: Scope, receive: Receive, headers: Headers) -> replies.Reply:
        gateway, settings, started = self._gateway, self._gateway.settings, time.perf_counter()
        operation = scope["path"].removeprefix("/mgp/")
        identity, unchecked = UNKNOWN, None
        request_id = document = None
        task = asyncio.current_task()
        try:
            try:
                identity = await identify(gateway, headers, operation)
                if _AS_AGENT in headers:
                    identity = identity.as_agent().held_to(*bounds_in(headers[_AS_AGENT]))
            except MGPError as error:
                unchecked = error
            body = await body_from(identity, receive, headers, settings)
            document = await read_json(body, settings)
            if request_id := request_id_of(document, settings):
                answering[task] = (request_id, document)
            if unchecked:
                raise unchecked
            reply = await self._answer(scope, headers, document, identity, len(body) > LIGHT_BODY_BYTES)
        except ClientDisconnect:
            raise
        except Exception as error:
            reply = replies.failure(unchecked or told_to(identity, error), request_id)
        finally:
            answering.pop(task, None)
        self._note(operation, reply, document, identity, started)
        return reply

    async def _respond_in_mcp(self, scope: Scope, receive: Receive, headers: Headers) -> replies.Reply:
        started = time.perf_counter()
        reply, identity = await self._mcp.respond(scope, receive, headers)
        self._note("mcp", reply, None, identity, started)
        return reply

    async def _respond_in_dialect(self, scope: Scope, receive: Receive, headers: Headers) -> replies.Reply:
        started = time.perf_counter()
        operation, reply, identity = await self._dialects.respond(scope, receive, headers)
        self._note(operation, reply, None, identity, started)
        return reply

    def _note(self, operation: str, reply: replies.Reply, document: Any, identity: Identity, started: float) -> None:
        seconds = time.perf_counter() - started
        self._gateway.metrics.count_request(operation, reply.status, seconds)
        if self._log:
            self._log.add(operation, reply, document, identity.credential, seconds)

    async def _answer(
        self, scope: Scope, headers: Headers, document: Any, identity: Identity, is_large: bool
    ) -> replies.Reply:
        gateway, path = self._gateway, scope["path"]
        if endpoint := _ENVELOPED.get(path):
            tenant = tenant_of(scope, headers, gateway.settings, identity)
            data: WireModel = await gateway.call(endpoint, document, identity, tenant, is_large=is_large)
            return replies.ok(document["request_id"], data, 202 if isinstance(data, TaskReply) else 200)
        if task_endpoint := _OF_TASKS.get(path):
            tenant = tenant_of(scope, headers, gateway.settings, identity)
            data = await gateway.call_task(task_endpoint, document, identity, tenant)
        else:
            data = gateway.initialize(document, identity)
        return replies.ok(document["request_id"], data)
