"""Turns a credential into an identity."""

import hmac
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING

from ...clock import Clock
from ...ledger.access import api_keys
from ...ledger.access.api_keys import KeyRow
from ...ledger.hashing import Hasher
from ...ledger.store import Ledger
from ...settings import Settings
from ..core.identity import ADMIN, ANONYMOUS, SECRET_PREFIX, UNKNOWN, Identity
from . import sign_in_links

if TYPE_CHECKING:
    from .oidc import TokenReader

# Each commit checks the key again, so this delays a revocation only for calls that record nothing.
_REMEMBERED_FOR_SECONDS = 1.0
_SECRET_PREFIX = SECRET_PREFIX.encode()


def reading_tokens(
    settings: Settings, hasher: Hasher, clock: Clock
) -> "AbstractAsyncContextManager[TokenReader | None]":
    """Without an issuer, the start does not wait for PyJWT and httpx."""
    if settings.oidc_issuer is None:
        return nullcontext()
    from .oidc import open_token_reader

    return open_token_reader(settings, settings.oidc_issuer, hasher, clock)


class Keyring:
    def __init__(
        self, settings: Settings, admin_key: str, ledger: Ledger, clock: Clock, tokens: "TokenReader | None"
    ) -> None:
        keys = [
            (admin_key, ADMIN),
            (settings.api_key, Identity("api-key", "agent")),
            (settings.bearer_token, Identity("bearer-token", "agent")),
        ]
        self._keys = [(key.encode(), identity) for key, identity in keys if key]
        self._admin_key = admin_key
        self._without_key = ANONYMOUS if settings.auth_mode == "off" else UNKNOWN
        self._ledger = ledger
        self._clock = clock
        self._tokens = tokens
        self._recent: dict[bytes, tuple[KeyRow, Identity]] = {}
        self._recent_until = 0.0
        self.admin_key_hash = sha256(admin_key.encode()).digest()
        self.other_admins: frozenset[bytes] = frozenset()
        """The hashes of the admin keys of the gateways that share the ledger."""

    async def identify(self, key: bytes | None) -> Identity:
        """A wrong key is refused even where none is needed, so that a typo does not silently change a role."""
        if key is None:
            return self._without_key
        for known, identity in self._keys:
            if hmac.compare_digest(known, key):
                return identity
        if (secret_hash := sha256(key).digest()) in self.other_admins:
            return ADMIN
        if key.startswith(_SECRET_PREFIX):
            return await self._stored(secret_hash)
        return await self._tokens.identify(key) if self._tokens else UNKNOWN

    async def recognise(self, secret_hash: bytes) -> Identity:
        """`identify`, for a key of which only the SHA-256 was kept."""
        for known, identity in self._keys:
            if hmac.compare_digest(sha256(known).digest(), secret_hash):
                return identity
        return ADMIN if secret_hash in self.other_admins else await self._stored(secret_hash)

    def link_made_at(self, link_token: str) -> int | None:
        return sign_in_links.made_at(link_token, self._admin_key)

    async def _stored(self, secret_hash: bytes) -> Identity:
        if (moment := time.monotonic()) >= self._recent_until:
            self._recent, self._recent_until = {}, moment + _REMEMBERED_FOR_SECONDS
        recent = self._recent
        if secret_hash not in recent:
            # A miss is not remembered, so a new key works everywhere at once.
            if (found := await self._ledger.read(partial(api_keys.by_secret, secret_hash=secret_hash))) is None:
                return UNKNOWN
            recent[secret_hash] = (found, _identity_of(found))
        row, identity = recent[secret_hash]
        return identity if row.status_at(self._clock()) == "active" else identity.lapsed()


def _identity_of(row: KeyRow) -> Identity:
    return Identity(
        row.key_id,
        row.role,
        tenant=row.tenant,
        agent=row.agent,
        subject=(row.subject_kind, row.subject_id) if row.subject_id else None,
        key_id=row.key_id,
        expires_at=row.expires_at,
        requests_per_minute=row.requests_per_minute,
    )
