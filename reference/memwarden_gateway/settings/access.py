"""Where the gateway listens, and whom it lets in."""

import ipaddress
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, model_validator

from .kinds import Choice, Size

_ROLES = ("agent", "reviewer", "auditor", "admin")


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
    rate_limit: Size | None = Field(
        default=None, description="Requests a minute for each credential that has no limit of its own."
    )
    max_unauthenticated_events: Size = Field(
        default=120, description="Most 401s a minute that are recorded in one tenant's audit log."
    )
    oidc_issuer: str | None = Field(default=None, description="Accept JWTs from this OIDC issuer.")
    oidc_audience: str | None = Field(default=None, min_length=1, description="The audience that a JWT must name.")
    oidc_jwks_url: str | None = Field(default=None, description="The issuer's keys. Default: found by discovery.")
    oidc_tenant_claim: str = Field(default="tenant_id", min_length=1, description="The claim that names the tenant.")
    oidc_tenant: str | None = Field(
        default=None, min_length=1, description="The tenant of every JWT, in place of a claim."
    )
    oidc_role_claim: str | None = Field(
        default=None, min_length=1, description="The claim that names the role. Without one, every JWT is an agent's."
    )
    oidc_roles: str | None = Field(
        default=None, description="Which values of that claim give which role, as in ops=admin,bots=agent."
    )
    oidc_agent_claim: str | None = Field(
        default=None, min_length=1, description="The claim that binds a JWT to one agent."
    )
    oidc_subject_claim: str | None = Field(
        default=None, min_length=1, description="The claim that binds a JWT to one user."
    )
    metrics_token: str | None = Field(
        default=None, min_length=1, repr=False, description="A token that reads /metrics and nothing else."
    )
    log_requests: Choice[Literal["none", "failed", "all"]] = Field(
        default="failed", description="Which requests get a line in the log."
    )
    drain_seconds: int = Field(
        default=0, ge=0, le=30, description="How long to go on serving after a signal to stop, while /readyz says 503."
    )

    def oidc_role_names(self) -> dict[str, str]:
        if self.oidc_roles is None:
            return {role: role for role in _ROLES}
        pairs = (pair.rpartition("=") for pair in self.oidc_roles.split(","))
        return {value.strip(): role.strip().lower() for value, _, role in pairs}

    @model_validator(mode="after")
    def _check_oidc(self) -> Self:
        given = {name for name in self.model_fields_set if name.startswith("oidc_") and getattr(self, name) is not None}
        if given and not (self.oidc_issuer and self.oidc_audience):
            raise ValueError("accepting JWTs needs both --oidc-issuer and --oidc-audience")
        for flag, url in (("--oidc-issuer", self.oidc_issuer), ("--oidc-jwks-url", self.oidc_jwks_url)):
            if url is not None and not is_trustworthy_url(url):
                raise ValueError(f"{flag} must be an https URL, or an http one on loopback")
        if {"oidc_tenant", "oidc_tenant_claim"} <= given:
            raise ValueError("give --oidc-tenant or --oidc-tenant-claim, not both")
        if "oidc_roles" in given and "oidc_role_claim" not in given:
            raise ValueError("--oidc-roles needs --oidc-role-claim")
        if not all(value and role in _ROLES for value, role in self.oidc_role_names().items()):
            raise ValueError(f"--oidc-roles takes VALUE=ROLE pairs, where ROLE is one of {', '.join(_ROLES)}")
        return self

    @model_validator(mode="after")
    def _check_authentication(self) -> Self:
        if self.auth_mode == "off" and not (is_loopback(self.host) or self.allow_unauthenticated_network):
            raise ValueError(
                f"--host {self.host} would let anyone on the network claim any tenant: "
                "set --auth-mode, or --allow-unauthenticated-network"
            )
        return self


def is_trustworthy_url(url: str) -> bool:
    """Whoever can answer at the issuer's address can be anyone."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host = parts.hostname or ""
    return bool(host) and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host)))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
