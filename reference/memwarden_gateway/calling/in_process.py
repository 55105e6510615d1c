"""Sends a tool's calls to a gateway in this process."""

from dataclasses import dataclass, replace
from typing import Any

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint

from ..governance.core.identity import NOBODY, Identity
from ..governance.core.performer import internal_error
from ..governance.gateway import Gateway
from ..ids import new_request_id
from .memories import Memories
from .naming import Named, Whose


@dataclass
class InProcess:
    gateway: Gateway
    identity: Identity
    header_tenant: str | None
    is_large: bool = False
    was_used: bool = False

    def memories(self, whose: Whose, named: Named, settings: Named | None = None) -> Memories:
        """A name that disagrees with the credential is passed on, so that the gateway refuses and records it."""
        identity = self.identity
        kind, bound = identity.subject or ("user", None)
        if named.subject:
            named = replace(named, subject={**named.subject, "kind": kind})
        by_credential = Named({"kind": kind, "id": bound} if bound else None, identity.agent)
        by_stranger = Named() if identity.role else Named({"kind": kind, "id": NOBODY}, project=NOBODY)
        named = Named(tenant=identity.tenant).over(named).over(by_credential).over(settings or Named())
        memories = named.over(by_stranger).memories(self, whose)
        subject = (memories.bound_subject["kind"], memories.bound_subject["id"]) if memories.bound_subject else None
        self.identity = identity.held_to(subject, memories.bound_agent)
        return replace(memories, are_bounds_enforced=True, clock=self.gateway.services.clock)

    async def __call__(self, endpoint: Endpoint[Any], context: Json, payload: Json) -> Json:
        self.was_used = True
        document = {"request_id": new_request_id(), "policy_context": context, "payload": payload}
        try:
            data = await self.gateway.call(
                endpoint, document, self.identity, self.header_tenant, is_large=self.is_large
            )
        except MGPError:
            raise
        except Exception as error:
            raise internal_error(error) from None
        return data.to_wire()
