"""`POST /mcp`, under the same credentials and limits as the operations."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json, to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from memwarden import MGPError

from ..bodies import body_of
from ..contract.density import check_density
from ..governance.gateway import Gateway
from ..governance.identity import UNKNOWN, Identity, unauthenticated
from ..governance.performer import internal_error
from ..ids import new_key
from ..mcp_server.in_process import InProcess
from ..mcp_server.naming import Named
from ..settings import Settings
from . import replies
from .requests import LIGHT_BODY_BYTES, STRANGERS_BODY_BYTES, Headers, credential_of, named_in

if TYPE_CHECKING:
    from ..mcp_server.streamable import Streamable

PATH = "/mcp"
_SERVER_ERROR = -32000


class McpRoute:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._streamable: Streamable | None = None
        self._loading = asyncio.Lock()

    async def respond(self, scope: Scope, receive: Receive, headers: Headers) -> tuple[replies.Reply, Identity]:
        gateway, body = self._gateway, b""
        try:
            identity = (await gateway.identify(credential_of(headers))).as_agent()
        except MGPError as error:
            gateway.metrics.count_failure("mcp", error)
            return failure(error), UNKNOWN
        try:
            limit = gateway.settings.max_body_bytes if identity.role else STRANGERS_BODY_BYTES
            body = bytes(await body_of(receive, headers, limit))
            return await self._answer(scope, headers, body, identity), identity
        except ClientDisconnect:
            raise
        except Exception as error:
            refusal = error if isinstance(error, MGPError) else internal_error(error)
            return failure(refusal if identity.role else unauthenticated(identity.problem), body), identity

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
        return replies.Reply(f"req_{new_key()}", status, answer)


def _load(settings: Settings) -> "Streamable":
    from ..mcp_server.streamable import Streamable

    return Streamable(settings)


def failure(error: MGPError, body: bytes = b"") -> replies.Reply:
    """In JSON-RPC's form, from which a client can show the message."""
    problem = {"code": _SERVER_ERROR, "message": error.message, "data": error.to_object().to_wire()}
    return replies.failure(error)._replace(body=to_json({"jsonrpc": "2.0", "id": _id_of(body), "error": problem}))


def _id_of(body: bytes) -> Any:
    try:
        found = from_json(body[:STRANGERS_BODY_BYTES], allow_partial=True)["id"]
    except (ValueError, TypeError, KeyError):
        return None
    return found if type(found) in (int, str) else None
