"""An OIDC issuer's public keys, fetched when needed and never more than once in a few seconds."""

import asyncio
import json
from typing import Any

import httpx
import structlog

from memwarden import BackendError
from memwarden.protocol import Json

from ...clock import SECOND, Clock
from ...settings.access import is_trustworthy_url

_FETCH_AT_MOST_EVERY_SECONDS = 10
_FRESH_FOR = 300 * SECOND
_USABLE_FOR = 3600 * SECOND
_FETCH_WITHIN_SECONDS = 5
_LARGEST_DOCUMENT_BYTES = 2**20

log = structlog.get_logger()


class IssuerKeys:
    def __init__(self, issuer: str, jwks_url: str | None, client: httpx.AsyncClient, clock: Clock) -> None:
        self._issuer = issuer
        self._jwks_url = jwks_url
        self._client = client
        self._clock = clock
        self._keys: list[Json] = []
        self._fetched_at = self._tried_at = 0
        self._is_down = False
        self._fetching: asyncio.Task[None] | None = None

    async def named(self, key_id: str | None) -> list[Json]:
        """The keys that may have signed a token. Only a caller for whom none is known waits for the issuer."""
        known, now = self._usable(key_id), self._clock()
        is_due = not known or now - self._fetched_at >= _FRESH_FOR
        if is_due and not self._fetching and abs(now - self._tried_at) >= _FETCH_AT_MOST_EVERY_SECONDS * SECOND:
            self._tried_at, self._fetching = now, asyncio.create_task(self._fetch())
        if not known and self._fetching:
            await asyncio.shield(self._fetching)
            known = self._usable(key_id)
        if not known and self._is_down:
            details = {"backend": "oidc", "reason": "issuer_unavailable", "retryable": True}
            message = "The token cannot be checked, because its issuer's keys cannot be fetched."
            raise BackendError(message, {**details, "retry_after_seconds": _FETCH_AT_MOST_EVERY_SECONDS}, status=503)
        return known

    def stop(self) -> None:
        if self._fetching:
            self._fetching.cancel()

    def _usable(self, key_id: str | None) -> list[Json]:
        if self._clock() - self._fetched_at >= _USABLE_FOR:
            return []
        return [key for key in self._keys if key_id in (None, key.get("kid"))]

    async def _fetch(self) -> None:
        try:
            async with asyncio.timeout(_FETCH_WITHIN_SECONDS):
                listed = (await self._get(self._jwks_url or await self._discover())).get("keys")
            if not isinstance(listed, list):
                raise ValueError("the key set has no list of keys")
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, ValueError, RecursionError) as error:
            log.warning("the OIDC issuer's keys could not be fetched", cause=str(error) or type(error).__name__)
            self._is_down = True
        else:
            self._keys = [key for key in listed if isinstance(key, dict) and key.get("use", "sig") == "sig"]
            self._fetched_at, self._is_down = self._clock(), False
        finally:
            self._fetching = None

    async def _discover(self) -> str:
        described = await self._get(f"{self._issuer.rstrip('/')}/.well-known/openid-configuration")
        if described.get("issuer") != self._issuer:
            raise ValueError("the discovery document names another issuer than --oidc-issuer")
        url = described.get("jwks_uri")
        if not (isinstance(url, str) and is_trustworthy_url(url)):
            raise ValueError("the discovery document's jwks_uri is not an https URL")
        if self._issuer.startswith("https:") and not url.startswith("https:"):
            raise ValueError("the discovery document's jwks_uri leaves https")
        return url

    async def _get(self, url: str) -> Json:
        body = bytearray()
        async with self._client.stream("GET", url) as response:
            if response.status_code != 200:
                raise ValueError(f"{url} answered {response.status_code}")
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _LARGEST_DOCUMENT_BYTES:
                    raise ValueError(f"{url} gave more than {_LARGEST_DOCUMENT_BYTES} bytes")
        document: Any = json.loads(body)
        if not isinstance(document, dict):
            raise ValueError(f"{url} gave no JSON object")
        return document
