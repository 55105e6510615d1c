"""Sends a tool's calls to a gateway in this process."""

from dataclasses import dataclass
from typing import Any

from memwarden import MGPError
from memwarden._calling import new_request_id
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint

from ..governance.gateway import Gateway
from ..governance.identity import Identity
from ..governance.performer import internal_error


@dataclass
class InProcess:
    gateway: Gateway
    identity: Identity
    header_tenant: str | None
    is_large: bool = False
    was_used: bool = False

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
