"""`POST /mcp`, under the same credentials and limits as the operations."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from memwarden import MGPError

from ..calling.in_process import InProcess
from ..calling.naming import Named
from ..contract.density import check_density
from ..governance.core.identity import UNKNOWN, Identity
from ..governance.gateway import Gateway
from ..ids import new_request_id
from ..mcp_server.json_rpc import SERVER_ERROR, id_near_start
from ..settings import Settings
from . import replies
from .callers import body_from, identify, told_to
from .requests import LIGHT_BODY_BYTES, Headers, named_in

if TYPE_CHECKING:
    from ..mcp_server.streamable import Streamable

PATH = "/mcp"


class McpRoute:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._streamable: Streamable | None = None
        self._loading = asyncio.Lock()

    async def respond(self, scope: Scope, receive: Receive, headers: Headers) -> tuple[replies.Reply, Identity]:
        gateway, body = self._gateway, b""
        try:
            identity = (await identify(gateway, headers, "mcp")).as_agent()
        except MGPError as error:
            return failure(error), UNKNOWN
        try:
            body = bytes(await body_from(identity, receive, headers, gateway.settings))
            return await self._answer(scope, headers, body, identity), identity
        except ClientDisconnect:
            raise
        except Exception as error:
            return failure(told_to(identity, error), body), identity

    async def _answer(self, scope: Scope, headers: Headers, body: bytes, identity: Identity) -> replies.Reply:
        gateway, settings = self._gateway, self._gateway.settings
        if len(body) > LIGHT_BODY_BYTES:
            await asyncio.to_thread(check_density, body, settings)
        async with self._loading:
            self._streamable = self._streamable or await asyncio.to_thread(_load, settings)
        named = named_in(scope, headers, settings, identity)
        send = InProcess(gateway, identity, named.tenant, len(body) > LIGHT_BODY_BYTES)
        memories = partial(send.memories, self._streamable.whose, named, Named.by(settings))
        # A stranger's tool call goes as far as the gateway's door, which records it.
        status, answer = await self._streamable.answer(scope, body, memories)
        if identity.role is None or not send.was_used:
            gateway.admit_unrecorded(identity)
        return replies.Reply(new_request_id(), status, answer)


def _load(settings: Settings) -> "Streamable":
    from ..mcp_server.streamable import Streamable

    return Streamable(settings)


def failure(error: MGPError, body: bytes = b"") -> replies.Reply:
    """In JSON-RPC's form, from which a client can show the message."""
    problem = {"code": SERVER_ERROR, "message": error.message, "data": error.to_object().to_wire()}
    return replies.failure(error)._replace(
        body=to_json({"jsonrpc": "2.0", "id": id_near_start(body), "error": problem})
    )
