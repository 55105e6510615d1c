"""Links that sign an admin in to the console. Whoever holds the admin key can make one, with no call to the gateway."""

import hmac
import secrets

from ...clock import SECOND

LIFETIME_MINUTES = 15
LIFETIME = LIFETIME_MINUTES * 60 * SECOND
_FORMAT = "1"


def make_link(url: str, admin_key: str, now: int) -> str:
    claim = f"{_FORMAT}.{now // SECOND}.{secrets.token_hex(8)}"
    # A browser sends a fragment to no server, so it reaches no access log and no Referer.
    return f"{url.rstrip('/')}/console/sign-in#{claim}.{_signature(claim, admin_key)}"


def made_at(token: str, admin_key: str) -> int | None:
    """None unless the token was made with this key."""
    claim, _, signature = token.rpartition(".")
    if not hmac.compare_digest(signature.encode(), _signature(claim, admin_key).encode()):
        return None
    return int(claim.split(".")[1]) * SECOND


def _signature(claim: str, admin_key: str) -> str:
    return hmac.digest(admin_key.encode(), f"console sign-in {claim}".encode(), "sha256")[:16].hex()
