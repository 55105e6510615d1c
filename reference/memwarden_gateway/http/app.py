"""The ASGI application.

It takes the POST operations itself and hands the rest to FastAPI. The gateway does its own validation and error
handling, so FastAPI's layers would only add to the cost of every request.
"""

import asyncio
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from memwarden import MGPError
from memwarden.protocol import TaskReply, WireModel
from memwarden.protocol._endpoints import ENDPOINTS, TASK_ENDPOINTS

from ..governance.gateway import Gateway
from ..governance.identity import unauthenticated
from ..governance.performer import internal_error
from . import replies
from .browser_guard import browser_refusal
from .pages import create_pages
from .requests import Headers, body_of, credential_of, parse, request_id_of, tenant_of

_ENVELOPED = {endpoint.path: endpoint for endpoint in ENDPOINTS}
_INITIALIZE = "/mgp/initialize"
_OF_TASKS = {endpoint.path: endpoint for endpoint in TASK_ENDPOINTS}
_POSTED = {*_ENVELOPED, *_OF_TASKS, _INITIALIZE}
# Enough of a stranger's request to record who it claimed to be.
_STRANGERS_BODY_BYTES = 64 * 1024
_LIGHT_BODY_BYTES = 100_000


class Application:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._pages = create_pages(gateway, _POSTED)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if refusal := browser_refusal(headers, self._gateway.settings):
            reply = replies.failure(refusal)
        elif scope["method"] == "POST" and scope["path"] in _POSTED:
            try:
                reply = await self._respond(scope, receive, headers)
            except ClientDisconnect:
                return
        else:
            await self._pages(scope, receive, send)
            return
        await reply.send(send)

    async def _respond(self, scope: Scope, receive: Receive, headers: Headers) -> replies.Reply:
        gateway, settings, path = self._gateway, self._gateway.settings, scope["path"]
        identity = gateway.identify(credential_of(headers))
        document: Any = None
        try:
            body = await body_of(receive, headers, settings.max_body_bytes if identity.role else _STRANGERS_BODY_BYTES)
            is_large = len(body) > _LIGHT_BODY_BYTES
            document = await asyncio.to_thread(parse, body, settings) if is_large else parse(body, settings)
            if endpoint := _ENVELOPED.get(path):
                tenant = tenant_of(scope, headers, settings)
                data: WireModel = await gateway.call(endpoint, document, identity, tenant, is_large=is_large)
                return replies.ok(document["request_id"], data, 202 if isinstance(data, TaskReply) else 200)
            if task_endpoint := _OF_TASKS.get(path):
                data = await gateway.call_task(task_endpoint, document, identity, tenant_of(scope, headers, settings))
            else:
                data = gateway.initialize(document, identity)
            return replies.ok(document["request_id"], data)
        except ClientDisconnect:
            raise
        except Exception as error:
            failure = error if isinstance(error, MGPError) else internal_error(error)
            return replies.failure(failure if identity.role else unauthenticated(), request_id_of(document, settings))
