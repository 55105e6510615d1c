"""What a tool or a dialect's route works with: the governed operations, for a caller whom the model cannot exceed.

    await memories.call(endpoints.WRITE, memory=...)

acts as `memories.agent` for `memories.subject`. Where a protocol passes ids as arguments:

    await memories.acting_as(agent="helper", subject={"kind": "user", "id": "ana"}).call(FIND, ...)

`bound_agent` and `bound_subject` are what the settings, the headers or the credential named, if anything. A call
beyond them raises a `PolicyDeniedError` whose reason is `agent_mismatch` or `subject_mismatch`. Under a bound subject,
`across` is left out of a selection. No argument chooses the tenant.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from memwarden import PolicyDeniedError
from memwarden._requests import without_none
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint
from memwarden.protocol._finding import FIND

from ..clock import Clock, system_clock

if TYPE_CHECKING:
    from memwarden import AsyncMGPClient

Send: TypeAlias = Callable[[Endpoint[Any], Json, Json], Awaitable[Json]]
"""Takes a policy context and a payload. Returns the reply's data as on the wire, or raises an `MGPError`."""


@dataclass(frozen=True)
class Memories:
    send: Send
    subject: Json
    agent: str
    tenant: str | None
    channel: str = "mcp"
    bound_subject: Json | None = None
    bound_agent: str | None = None
    are_bounds_enforced: bool = False
    """Whether the gateway is sure to refuse what exceeds them."""
    project: str | None = None
    """For a tool set whose subject is a project, its name."""
    folder: Path | None = None
    """For such a tool set on stdio, the folder that it was started in."""
    user: Json | None = None
    """For such a tool set, the subject of the person at work, if one is named."""
    client_name: str | None = None
    """What an MCP client calls itself. At `/mcp`, only a client that repeats it in each request is known."""
    clock: Clock = system_clock
    """The gateway's own, where it is in this process."""

    def acting_as(self, *, agent: str | None = None, subject: Json | None = None) -> Self:
        """What is not named is the bound one. Failing that, the agent stays, and the subject is the agent itself."""
        agent = agent or self.agent
        subject = subject or self.bound_subject or {"kind": "agent", "id": agent}
        return replace(self, agent=agent, subject=subject)

    async def call(self, endpoint: Endpoint[Any], **payload: Any) -> Json:
        """A field that is None is left out."""
        if not self.are_bounds_enforced and (exceeded := self._exceeded()):
            # A gateway that knows of the bound refuses and records this. One that does not finds nothing.
            await self.send(FIND, self._context(FIND), {"memory_ids": []})
            message = f"The call names another {exceeded} than the one that this client is bound to."
            raise PolicyDeniedError(message, {"reason": f"{exceeded}_mismatch"})
        if self.bound_subject:
            payload["across"] = None
            if selection := payload.get("selection"):
                payload["selection"] = {name: value for name, value in selection.items() if name != "across"}
        return await self.send(endpoint, self._context(endpoint), without_none(**payload))

    def _context(self, endpoint: Endpoint[Any]) -> Json:
        return without_none(
            actor_agent=self.agent,
            acting_for_subject=self.subject,
            requested_action=endpoint.action,
            tenant_id=self.tenant,
            channel=self.channel,
        )

    def _exceeded(self) -> str | None:
        if self.bound_subject not in (None, self.subject):
            return "subject"
        is_for_another = not self.bound_subject and self.subject["kind"] == "agent" and self.subject["id"] != self.agent
        return "agent" if self.bound_agent and (self.agent != self.bound_agent or is_for_another) else None


def over_http(client: "AsyncMGPClient") -> Send:
    async def send(endpoint: Endpoint[Any], context: Json, payload: Json) -> Json:
        reply = await client._run_awaiting(client._call(endpoint, context, payload))
        data: Json = reply.data.to_wire()
        return data

    return send
