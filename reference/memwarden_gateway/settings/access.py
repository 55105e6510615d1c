"""Where the gateway listens, and whom it lets in."""

import ipaddress
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from .kinds import Choice


class AccessSettings(BaseModel):
    host: str = Field(default="127.0.0.1", description="Address to listen on.")
    port: int = Field(default=8080, ge=0, le=65535, description="Port to listen on; 0 picks a free one.")
    auth_mode: Choice[Literal["off", "api_key", "bearer"]] = Field(
        default="off", description="Whether callers need a credential."
    )
    api_key: str | None = Field(default=None, min_length=1, repr=False, description="A key that admits agents.")
    bearer_token: str | None = Field(default=None, min_length=1, repr=False, description="A token that admits agents.")
    allow_unauthenticated_network: bool = Field(
        default=False, description="Let auth mode off listen beyond loopback. Anyone who connects can claim any tenant."
    )
    tenant_header: str = Field(
        default="MGP-Tenant-Id", pattern=r"^[A-Za-z0-9_-]+$", description="The header that names the tenant."
    )
    require_tenant_header: bool = Field(default=False, description="Refuse requests without that header.")

    @model_validator(mode="after")
    def _check_authentication(self) -> Self:
        needed = {"api_key": self.api_key, "bearer": self.bearer_token}
        if self.auth_mode != "off" and not needed[self.auth_mode]:
            flag = "--api-key" if self.auth_mode == "api_key" else "--bearer-token"
            raise ValueError(f"--auth-mode {self.auth_mode} needs {flag}")
        if self.auth_mode == "off" and not (is_loopback(self.host) or self.allow_unauthenticated_network):
            raise ValueError(
                f"--host {self.host} would let anyone on the network claim any tenant: "
                "set --auth-mode, or --allow-unauthenticated-network"
            )
        return self


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
