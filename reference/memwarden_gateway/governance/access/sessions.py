"""Signs people in to the console and out again. A session stands for a key, and is worth no more than that key now."""

import secrets
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

from memwarden import MGPError, PolicyDeniedError
from memwarden.protocol import PolicyContext, Subject, WireModel
from memwarden.protocol._endpoint import Endpoint
from memwarden.protocol._envelope import Action

from ...clock import SECOND
from ...ids import new_key
from ...ledger.access import sign_ins
from ...ledger.access.sign_ins import SignIn
from ..core.identity import ADMIN, DEFAULT_TENANT, UNKNOWN, Caller, Identity, unauthenticated
from ..core.operation import Operation
from ..core.performer import Performer
from ..core.request import Request
from ..core.services import Services
from . import sign_in_links
from .door import Door
from .keyring import Keyring

LIFETIME_SECONDS = 8 * 3600
CONSOLE = "console"

# These name audit events, and are no routes.
_SIGN_IN = Endpoint("console/sign-in", "read", WireModel, WireModel, "Sign in to the console")
_SIGN_OUT = Endpoint("console/sign-out", "read", WireModel, WireModel, "Sign out of the console")
_BAD_LINK = "This link has been used, has expired or is another gateway's. Run `memwarden console` for a new one."


class SignedIn(NamedTuple):
    token: str
    identity: Identity
    tenant: str


def console_context(identity: Identity, action: Action) -> PolicyContext:
    kind, name = identity.subject or ("custom", CONSOLE)
    return PolicyContext(
        actor_agent=identity.agent or CONSOLE,
        acting_for_subject=Subject.model_validate({"kind": kind, "id": name}),
        requested_action=action,
        channel=CONSOLE,
    )


class Sessions:
    def __init__(self, services: Services, keyring: Keyring, door: Door, performer: Performer) -> None:
        self._ledger = services.ledger
        self._clock = services.clock
        self._keyring = keyring
        self._door = door
        self._performer = performer
        # A ledger in memory has forgotten which links were used before it started.
        self._links_since = services.clock() - SECOND if services.settings.adapter == "memory" else 0

    async def start_with_key(self, key: str) -> SignedIn:
        secret_hash = sha256(key.encode()).digest()
        identity = await self._keyring.recognise(secret_hash)
        if identity.role is None:
            raise await self._refuse(identity, unauthenticated(identity.problem or "This is no key of this gateway."))
        if identity.role == "agent":
            message = "An agent's key cannot sign in. Use an admin's, a reviewer's or an auditor's."
            raise await self._refuse(identity, PolicyDeniedError(message, {"reason": "role_required"}))
        return await self._start(identity, secret_hash, None)

    async def start_with_link(self, link_token: str) -> SignedIn:
        made_at = self._keyring.link_made_at(link_token)
        if made_at is None or made_at < max(self._links_since, self._clock() - sign_in_links.LIFETIME):
            raise await self._refuse(UNKNOWN, unauthenticated(_BAD_LINK))
        return await self._start(ADMIN, self._keyring.admin_key_hash, self._name_of("link", link_token))

    async def find(self, token: str) -> SignedIn | None:
        row = await self._row_of(token)
        if row is None or row.expires_at <= self._clock():
            return None
        identity = await self._keyring.recognise(bytes.fromhex(row.secret_hash))
        if identity.role is None or await self._door.has_lapsed(identity):
            return None
        return SignedIn(token, identity, identity.tenant or row.tenant)

    async def move(self, session: SignedIn, tenant: str) -> SignedIn:
        if session.identity.tenant is not None:
            refusal = PolicyDeniedError("This key is bound to its tenant.", {"reason": "bound_to_tenant"})
            raise await self._refuse(session.identity, refusal)
        if row := await self._row_of(session.token):
            name = self._name_of("session", session.token)
            moved = partial(sign_ins.replace, name=name, sign_in=row._replace(tenant=tenant))
            await self._ledger.keep_books(moved, scope=tenant)
        return session._replace(tenant=tenant)

    async def end(self, session: SignedIn) -> None:
        async def work(op: Operation) -> None:
            _allow(op, "signed_out")
            op.on_commit(lambda ledger, _: sign_ins.remove(ledger, self._name_of("session", session.token)))

        await self._performer.perform(_request(_SIGN_OUT, session.identity), work)

    async def _start(self, identity: Identity, secret_hash: bytes, link: str | None) -> SignedIn:
        if throttled := self._door.throttle(identity):
            raise await self._refuse(identity, throttled)
        token, request = secrets.token_urlsafe(32), _request(_SIGN_IN, identity)
        if link and await self._ledger.read(partial(sign_ins.get, name=link)) is not None:
            raise await self._refuse(UNKNOWN, unauthenticated(_BAD_LINK))

        async def work(op: Operation) -> None:
            _allow(op, "signed_in_by_link" if link else "signed_in_by_key")
            row = SignIn(op.now + LIFETIME_SECONDS * SECOND, secret_hash.hex(), op.tenant)
            op.on_commit(lambda ledger, _: sign_ins.remove_expired(ledger, op.now))
            op.on_commit(lambda ledger, _: sign_ins.add(ledger, self._name_of("session", token), row))
            if link:
                # Of two processes that are given one link at once, the later commit finds this read stale.
                if await op.rely_on(partial(sign_ins.get, name=link)):
                    raise unauthenticated(_BAD_LINK)
                op.on_commit(lambda ledger, _: sign_ins.add(ledger, link, SignIn(row.expires_at)))

        await self._performer.perform(request, work)
        return SignedIn(token, identity, request.caller.tenant)

    async def _refuse(self, identity: Identity, refusal: MGPError) -> MGPError:
        # Without a tenant, a stranger's attempt would go unrecorded in a store whose default tenant has no log yet.
        identity = replace(identity, tenant=identity.tenant or DEFAULT_TENANT)
        return await self._door.turn_away(_request(_SIGN_IN, identity), refusal)

    async def _row_of(self, token: str) -> SignIn | None:
        return await self._ledger.read(partial(sign_ins.get, name=self._name_of("session", token)))

    def _name_of(self, kind: str, token: str) -> str:
        return self._ledger.hasher.digest(f"console {kind}", token).hex()


def _request(endpoint: Endpoint[Any], identity: Identity) -> Request:
    caller = Caller(identity, console_context(identity, endpoint.action), None)
    return Request(caller, endpoint, new_key(), f"__{CONSOLE}__")


def _allow(op: Operation, reason: str) -> None:
    op.allow(reason)
    op.event.is_for_subject = False
