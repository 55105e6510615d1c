"""Who may read the gateway's metrics."""

import hmac

from memwarden import PolicyDeniedError

from ..core.identity import ADMIN, ANONYMOUS, unauthenticated
from .keyring import Keyring


async def require_operator(keyring: Keyring, token: str | None, credential: bytes | None) -> None:
    """The figures span all tenants, so no tenant's credential reads them."""
    if token and credential and hmac.compare_digest(token.encode(), credential):
        return
    identity = await keyring.identify(credential)
    if identity.role is None or (token and identity is ANONYMOUS):
        raise unauthenticated(identity.problem)
    if identity not in (ADMIN, ANONYMOUS):
        raise PolicyDeniedError("Only admin.key and --metrics-token can read /metrics.", {"reason": "role_required"})
