"""Turns callers away, and decides how much of that reaches the audit log."""

from dataclasses import replace
from functools import partial

from memwarden import MGPError

from ...ledger.access import api_keys
from ...ledger.audit import audit_log
from ..core.identity import NOBODY, Caller, Identity, no_context
from ..core.performer import Performer
from ..core.request import Request
from ..core.services import Services
from .limits import Allowances, limit_of, rate_limited


class Door:
    def __init__(self, services: Services, performer: Performer) -> None:
        self._services = services
        self._performer = performer
        self._requests = Allowances(services.clock)
        self._strangers_events = Allowances(services.clock)
        self._throttling_events = Allowances(services.clock)

    def throttle(self, identity: Identity) -> MGPError | None:
        """Counts a request. Returns the 429, if it is one too many."""
        if identity.role is None or (limit := limit_of(identity, self._services.settings)) is None:
            return None
        wait = self._requests.take(identity.credential, limit)
        return rate_limited(limit, wait) if wait else None

    async def has_lapsed(self, identity: Identity) -> bool:
        """Asks the ledger now, for work that takes several commits."""
        if identity.key_id is None or identity.tenant is None:
            return False
        ask = partial(api_keys.has_lapsed, tenant=identity.tenant, key_id=identity.key_id, now=self._services.clock())
        return await self._services.ledger.read(ask)

    async def turn_away(self, request: Request, refusal: MGPError) -> MGPError:
        """Returns the refusal, once as much of it is recorded as should be."""
        identity, tenant = request.caller.identity, request.caller.tenant
        if refusal.status == 429 and self._throttling_events.take(identity.credential, 1):
            return refusal
        if identity.role is None:
            if not await self._has_room_for_stranger(identity, tenant):
                return refusal
            # Nothing vouches for a stranger's claims, and they could put an erased person back into the log.
            nobody = Caller(identity, no_context(request.endpoint.action), tenant)
            request = replace(request, caller=nobody, target=NOBODY)
        return await self._performer.turn_away(request, refusal)

    async def _has_room_for_stranger(self, identity: Identity, tenant: str) -> bool:
        """A stranger cannot start a tenant's log, nor add much to one."""
        if identity.tenant is None:
            length, _ = await self._services.ledger.read(partial(audit_log.head, tenant=tenant))
            if not length:
                return False
        # A lapsed credential has an allowance of its own, so that a flood cannot hide its use.
        name = f"{identity.credential} {tenant}"
        return not self._strangers_events.take(name, self._services.settings.max_unauthenticated_events)
