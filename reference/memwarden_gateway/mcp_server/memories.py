"""What a tool works with: the governed operations, for a caller whom the model cannot choose."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from memwarden import AsyncMGPClient
from memwarden._requests import without_none
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint

Send: TypeAlias = Callable[[Endpoint[Any], Json, Json], Awaitable[Json]]
"""Takes a policy context and a payload. Returns the reply's data as on the wire, or raises an `MGPError`."""


@dataclass(frozen=True)
class Memories:
    send: Send
    subject: Json
    agent: str
    tenant: str | None

    async def call(self, endpoint: Endpoint[Any], **payload: Any) -> Json:
        """A field that is None is left out."""
        context = without_none(
            actor_agent=self.agent,
            acting_for_subject=self.subject,
            requested_action=endpoint.action,
            tenant_id=self.tenant,
            channel="mcp",
        )
        return await self.send(endpoint, context, without_none(**payload))


def over_http(client: AsyncMGPClient) -> Send:
    async def send(endpoint: Endpoint[Any], context: Json, payload: Json) -> Json:
        reply = await client._run_awaiting(client._call(endpoint, context, payload))
        data: Json = reply.data.to_wire()
        return data

    return send
