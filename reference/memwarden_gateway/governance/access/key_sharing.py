"""Makes each running gateway's admin key work on the others that share its ledger."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from memwarden import BackendError

from ...ids import new_key
from ...ledger.access import key_leases
from ...ledger.store import Ledger
from .keyring import Keyring

_LEASE_SECONDS = 60
_RENEW_EVERY_SECONDS = 10.0
_LOOK_EVERY_SECONDS = 0.5
_SCOPE = "admin keys"


@asynccontextmanager
async def sharing_admin_key(ledger: Ledger, keyring: Keyring) -> AsyncIterator[None]:
    holder = new_key()

    async def renew() -> None:
        await ledger.keep_books(
            lambda session: key_leases.renew(session, holder, keyring.admin_key_hash, _LEASE_SECONDS), scope=_SCOPE
        )

    async def keep_up() -> None:
        renewed_at = time.monotonic()
        while True:
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
            # Requests report an outage. The keys that were known meanwhile stay known.
            with suppress(ledger.database.Error, BackendError):
                keyring.other_admins = await ledger.database.read(key_leases.live)
                if time.monotonic() - renewed_at > _RENEW_EVERY_SECONDS:
                    await renew()
                    renewed_at = time.monotonic()

    await renew()
    keyring.other_admins = await ledger.read(key_leases.live)
    keeping_up = asyncio.create_task(keep_up())
    try:
        if keyring.other_admins - {keyring.admin_key_hash}:
            # So that the others know this key by the time that this gateway says it is listening.
            await asyncio.sleep(3 * _LOOK_EVERY_SECONDS)
        yield
    finally:
        keeping_up.cancel()
        with suppress(BackendError):
            await ledger.keep_books(lambda session: key_leases.release(session, holder), scope=_SCOPE)
