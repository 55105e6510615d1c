"""`POST /mcp`, under the same credentials and limits as the operations."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json, to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from memwarden import InvalidObjectError, MGPError

from ..governance.gateway import Gateway
from ..governance.identity import NOBODY, UNKNOWN, Identity, unauthenticated
from ..governance.performer import internal_error
from ..ids import new_key
from ..mcp_server.headers import AGENT_HEADER, SUBJECT_HEADER
from ..settings import Settings
from . import replies
from .requests import LIGHT_BODY_BYTES, STRANGERS_BODY_BYTES, Headers, body_of, credential_of, id_in, tenant_of

if TYPE_CHECKING:
    from ..mcp_server.in_process import InProcess
    from ..mcp_server.memories import Memories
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
            return _failure(error, body), UNKNOWN
        try:
            limit = gateway.settings.max_body_bytes if identity.role else STRANGERS_BODY_BYTES
            body = bytes(await body_of(receive, headers, limit))
            return await self._answer(scope, headers, body, identity), identity
        except ClientDisconnect:
            raise
        except Exception as error:
            failure = error if isinstance(error, MGPError) else internal_error(error)
            return _failure(failure if identity.role else unauthenticated(identity.problem), body), identity

    async def _answer(self, scope: Scope, headers: Headers, body: bytes, identity: Identity) -> replies.Reply:
        gateway, settings = self._gateway, self._gateway.settings
        async with self._loading:
            self._streamable = self._streamable or await asyncio.to_thread(_load, settings)
        from ..mcp_server.in_process import InProcess

        send = InProcess(gateway, identity, tenant_of(scope, headers, settings), len(body) > LIGHT_BODY_BYTES)
        subject, agent = (id_in(name, scope, headers, settings) for name in (SUBJECT_HEADER, AGENT_HEADER))
        # A stranger's tool call goes as far as the gateway's door, which records it.
        status, answer = await self._streamable.answer(scope, body, partial(_memories, send, subject, agent))
        if identity.role is None or not send.was_used:
            gateway.admit_unrecorded(identity)
        return replies.Reply(f"req_{new_key()}", status, answer)


def _load(settings: Settings) -> "Streamable":
    from ..mcp_server.streamable import Streamable

    return Streamable(settings)


def _memories(send: "InProcess", subject: str | None, agent: str | None) -> "Memories":
    """A header that disagrees with the credential is passed on, so that the gateway refuses and records it."""
    from ..mcp_server.memories import Memories

    identity, settings = send.identity, send.gateway.settings
    kind, bound = identity.subject or ("user", None)
    subject = subject or bound or settings.mcp_subject or (None if identity.role else NOBODY)
    if subject is None:
        message = (
            f"Nothing says whose memory this is. Set the {SUBJECT_HEADER} header in the client's configuration, "
            "use a key that is bound to a subject, or start the gateway with --mcp-subject."
        )
        raise InvalidObjectError(message, {"reason": "no_subject"})
    tenant = identity.tenant or send.header_tenant or settings.mcp_tenant
    return Memories(send, {"kind": kind, "id": subject}, agent or identity.agent or settings.mcp_agent, tenant)


def _failure(error: MGPError, body: bytes) -> replies.Reply:
    """In JSON-RPC's form, from which a client can show the message."""
    problem = {"code": _SERVER_ERROR, "message": error.message, "data": error.to_object().to_wire()}
    return replies.failure(error)._replace(body=to_json({"jsonrpc": "2.0", "id": _id_of(body), "error": problem}))


def _id_of(body: bytes) -> Any:
    try:
        found = from_json(body[:STRANGERS_BODY_BYTES], allow_partial=True)["id"]
    except (ValueError, TypeError, KeyError):
        return None
    return found if type(found) in (int, str) else None
