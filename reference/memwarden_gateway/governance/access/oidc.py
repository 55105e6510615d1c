"""Turns a JWT from the OIDC issuer into an identity."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import jwt

from memwarden.protocol import Json

from ...clock import SECOND, Clock
from ...ledger.hashing import Hasher
from ...policy import Role
from ...settings import Settings, is_loopback
from ..core.identity import UNKNOWN, Identity
from .issuer import IssuerKeys

_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_STRONGEST_FIRST: tuple[Role, ...] = ("admin", "reviewer", "auditor", "agent")
_LEEWAY_SECONDS = 30
_LONGEST_TOKEN_BYTES = 16 * 1024
_MOST_REMEMBERED = 4096
# Times are checked at each use, by the gateway's clock, since a token's signature is checked only once.
_CHECKS: Any = {
    "require": ["exp", "iss", "aud", "sub"],
    "enforce_minimum_key_length": True,
    **dict.fromkeys(("verify_exp", "verify_nbf", "verify_iat"), False),
}


class _Refused(Exception):
    """The message is for the caller, and quotes nothing of the token."""


class _Verified(NamedTuple):
    identity: Identity
    key: Json
    not_before: float
    expires: float


class TokenReader:
    def __init__(self, settings: Settings, keys: IssuerKeys, hasher: Hasher, clock: Clock) -> None:
        self._settings = settings
        self._keys = keys
        self._hasher = hasher
        self._clock = clock
        self._roles = settings.oidc_role_names()
        self._verified: dict[bytes, _Verified] = {}

    async def identify(self, token: bytes) -> Identity:
        if token.count(b".") != 2 or len(token) > _LONGEST_TOKEN_BYTES:
            return UNKNOWN
        try:
            verified = await self._verify(token)
        except _Refused as refusal:
            return Identity(UNKNOWN.credential, None, problem=f"The token {refusal}.")
        now = self._clock() / SECOND
        if now >= verified.expires + _LEEWAY_SECONDS:
            return verified.identity.lapsed("The token has expired.")
        if now < verified.not_before - _LEEWAY_SECONDS:
            return verified.identity.lapsed("The token is not valid yet.")
        return verified.identity

    async def _verify(self, token: bytes) -> _Verified:
        algorithm, key_id = _header_of(token)
        keys = await self._keys.named(key_id)
        if (known := self._verified.get(token)) and known.key in keys:
            return known
        for key in keys:
            if key.get("alg", algorithm) == algorithm and (claims := self._claims(token, key, algorithm)):
                if len(self._verified) >= _MOST_REMEMBERED:
                    self._verified.clear()
                times = _seconds(claims.get("nbf", 0), "nbf"), _seconds(claims["exp"], "exp")
                verified = self._verified[token] = _Verified(self._identity_of(claims), key, *times)
                return verified
        raise _Refused("is not signed by a current key of the issuer")

    def _claims(self, token: bytes, key: Json, algorithm: str) -> Json | None:
        """None if this key did not sign it."""
        issuer, audience = self._settings.oidc_issuer, self._settings.oidc_audience
        try:
            return jwt.decode(token, jwt.PyJWK(key, algorithm), [algorithm], _CHECKS, issuer=issuer, audience=audience)
        except jwt.MissingRequiredClaimError as error:
            raise _Refused(f"has no {error.claim} claim") from None
        except jwt.InvalidIssuerError:
            raise _Refused("is from another issuer") from None
        except jwt.InvalidAudienceError:
            raise _Refused("is for another audience") from None
        except (jwt.PyJWTError, ValueError, TypeError):
            return None

    def _identity_of(self, claims: Json) -> Identity:
        settings, role = self._settings, self._role_of(claims)
        tenant = settings.oidc_tenant or self._text(claims, settings.oidc_tenant_claim)

        def binding(name: str | None) -> str | None:
            # An agent's token that lacks the claim must not be worth more than one that has it.
            if name is None or (role != "agent" and _claim(claims, name) is None):
                return None
            return self._text(claims, name)

        principal = self._hasher.digest("principal", claims["iss"], tenant, self._text(claims, "sub"))
        subject = binding(settings.oidc_subject_claim)
        return Identity(
            f"jwt_{principal.hex()}",
            role,
            tenant=tenant,
            agent=binding(settings.oidc_agent_claim),
            subject=("user", subject) if subject else None,
        )

    def _role_of(self, claims: Json) -> Role:
        if (name := self._settings.oidc_role_claim) is None:
            return "agent"
        value = _claim(claims, name)
        names = value if isinstance(value, list) else [value, *value.split()] if isinstance(value, str) else []
        held = {self._roles.get(each) for each in names if isinstance(each, str)}
        for role in _STRONGEST_FIRST:
            if role in held:
                return role
        raise _Refused(f"names no role in its {name} claim")

    def _text(self, claims: Json, name: str) -> str:
        value, longest = _claim(claims, name), self._settings.max_id_chars
        if not (isinstance(value, str) and 0 < len(value) <= longest and value.isprintable()):
            raise _Refused(f"needs a {name} claim of 1 to {longest} printable characters")
        return value


@asynccontextmanager
async def open_token_reader(
    settings: Settings, issuer: str, hasher: Hasher, clock: Clock
) -> AsyncIterator[TokenReader]:
    """Nothing is fetched until a token arrives, so the gateway starts while its issuer is down."""
    is_local = is_loopback(urlsplit(settings.oidc_jwks_url or issuer).hostname or "")
    async with httpx.AsyncClient(trust_env=not is_local) as client:
        keys = IssuerKeys(issuer, settings.oidc_jwks_url, client, clock)
        try:
            yield TokenReader(settings, keys, hasher, clock)
        finally:
            keys.stop()


@lru_cache(maxsize=256)
def _header_of(token: bytes) -> tuple[str, str | None]:
    try:
        header = jwt.get_unverified_header(token)
    except (jwt.PyJWTError, RecursionError):
        raise _Refused("is not a JWT") from None
    if header.get("alg") not in _ALGORITHMS:
        raise _Refused(f"must be signed with one of {', '.join(_ALGORITHMS)}")
    return header["alg"], header.get("kid")


def _claim(claims: Json, name: str) -> Any:
    """A claim whose own name has dots, such as a URL, goes before a path through nested objects."""
    if name in claims:
        return claims[name]
    value: Any = claims
    for step in name.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _seconds(value: Any, name: str) -> float:
    if type(value) not in (int, float) or not -math.inf < value < 2**53:
        raise _Refused(f"has an {name} claim that is not a time")
    return float(max(value, 0))
