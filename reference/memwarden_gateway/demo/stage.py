"""Calls the governed operations as the demo's characters, at times in the past."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._endpoints import ENDPOINTS

from ..calling.in_process import InProcess
from ..clock import SECOND, format_time, system_clock
from ..governance.core.identity import ADMIN, Identity
from ..governance.gateway import Gateway

_DAY = 86_400 * SECOND
_BY_NAME = {endpoint.name: endpoint for endpoint in ENDPOINTS}


class PastClock:
    """Moves on a little whenever it is read, so that no two events share an instant."""

    def __init__(self) -> None:
        self._today = self._start = system_clock()
        self._ticks = count()

    def __call__(self) -> int:
        return min(self._start + next(self._ticks) * SECOND // 4, self._today)

    def go_back(self, days: float) -> None:
        self._start, self._ticks = self._today - round(days * _DAY), count()


@dataclass(frozen=True)
class Actor:
    gateway: Gateway
    tenant: str
    identity: Identity = ADMIN
    agent: str = "operator"
    person: str = "operator"

    def serving(self, person: str) -> Self:
        return replace(self, person=person)

    async def call(self, operation: str, /, **payload: Any) -> Json:
        endpoint = _BY_NAME[operation]
        context = {
            "actor_agent": self.agent,
            "acting_for_subject": {"kind": "user", "id": self.person},
            "requested_action": endpoint.action,
            "tenant_id": self.tenant,
        }
        return await InProcess(self.gateway, self.identity, None)(endpoint, context, payload)

    async def attempt(self, operation: str, /, **payload: Any) -> None:
        """For a call that is there to be denied."""
        with suppress(MGPError):
            await self.call(operation, **payload)

    async def hire(self, name: str, role: str = "agent") -> Self:
        """Makes a key, and returns its holder."""
        bound = {"agent": name} if role == "agent" else {}
        created = await self.call("ext/keys/create", role=role, name=name, **bound)
        return replace(self, identity=await self.gateway.identify(created["secret"].encode()), agent=name)

    def memory(self, memory_id: str, statement: str, content: Json | None = None, **fields: Any) -> Json:
        return {
            "memory_id": memory_id,
            "subject": {"kind": "user", "id": self.person},
            "scope": "user",
            "type": "semantic_fact",
            "content": {"statement": statement, **(content or {})},
            "source": {"kind": "chat", "ref": f"chat-{memory_id}"},
            "created_at": format_time(self.gateway.services.clock()),
            **fields,
        }

    async def write(self, memory_id: str, statement: str, content: Json | None = None, **fields: Any) -> None:
        await self.call("write", memory=self.memory(memory_id, statement, content, **fields))
