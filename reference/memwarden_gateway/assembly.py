"""Builds a gateway from its settings, in one place."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from filelock import FileLock

from memwarden import BackendError
from memwarden_adapters import Adapter
from memwarden_adapters.sql.base import SqlDatabase, Unusable
from memwarden_adapters.sql.database import Database

from .admin_key import ensure_admin_key
from .backends.claiming import claim_for_adapter
from .backends.opening import open_backends
from .backends.planning import plan_stores
from .clock import Clock, system_clock
from .governance.access.key_sharing import sharing_admin_key
from .governance.access.keyring import Keyring, reading_tokens
from .governance.background.chores import doing_chores
from .governance.background.housekeeping import Housekeeper
from .governance.content.store import ContentStore
from .governance.core.services import Services
from .governance.gateway import Gateway
from .governance.reading.meaning.service import open_meaning
from .governance.reading.ranking.shelves import Shelves
from .ledger.audit.sink import AuditSink
from .ledger.migrations import UnknownFormat
from .ledger.store import DATABASE_FILE, Ledger
from .policy import PolicyHook
from .policy.loading import open_policy
from .settings import Settings, SettingsError
from .settings.routing import ROUTER


@asynccontextmanager
async def open_gateway(
    settings: Settings, *, clock: Clock = system_clock, policy: PolicyHook | None = None, adapter: Adapter | None = None
) -> AsyncIterator[Gateway]:
    """`policy` and `adapter` stand in for those that the settings name."""
    async with AsyncExitStack() as opened:
        policy = policy or await opened.enter_async_context(open_policy(settings))
        plans = plan_stores(settings, adapter)
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            sink = _open_sink(settings)
            # Two first starts at once would otherwise both make a key, and fight over switching the journal mode.
            with FileLock(settings.data_dir / "start.lock"):
                admin_key = ensure_admin_key(settings.data_dir)
                database = _open_database(settings)
                opened.callback(database.close)
                ledger = await Ledger.open(database, sink)
            opened.push_async_callback(ledger.finish)
            if settings.adapter != ROUTER:
                await claim_for_adapter(ledger, settings)
            tokens = await opened.enter_async_context(reading_tokens(settings, ledger.hasher, clock))
            keyring = Keyring(settings, admin_key, ledger, clock, tokens)
            if settings.ledger_dsn:
                await opened.enter_async_context(sharing_admin_key(ledger, keyring))
        except OSError as error:
            raise SettingsError(f"Cannot use {error.filename or settings.data_dir}: {error.strerror}") from None
        except (UnknownFormat, Unusable, BackendError, Database.Error) as error:
            place = "PostgreSQL" if settings.ledger_dsn else settings.data_dir
            raise SettingsError(f"Cannot open the store in {place}: {error}") from None
        router, embedder = await opened.enter_async_context(open_backends(settings, plans, ledger, adapter))
        content = ContentStore(ledger, router, clock)
        shelves = Shelves(settings, ledger, content)
        opened.push_async_callback(shelves.close)
        meaning = None
        if embedder:
            meaning = await opened.enter_async_context(open_meaning(embedder, settings, ledger, content, policy, clock))
        services = Services(settings, ledger, router, content, shelves, policy, clock, asyncio.Event(), meaning)
        opened.push_async_callback(Housekeeper(services).stop)
        gateway = Gateway(services, keyring)
        opened.push_async_callback(gateway.close)
        await opened.enter_async_context(doing_chores(services, gateway.performer))
        yield gateway


def _open_database(settings: Settings) -> SqlDatabase:
    if dsn := settings.ledger_dsn:
        from memwarden_adapters.sql.postgres.database import PostgresDatabase

        return PostgresDatabase(dsn)
    return Database(None if settings.adapter == "memory" else settings.data_dir / DATABASE_FILE)


def _open_sink(settings: Settings) -> AuditSink | None:
    if settings.audit_log is None:
        return None
    settings.audit_log.parent.mkdir(parents=True, exist_ok=True)
    sink = AuditSink(settings.audit_log, settings.data_dir / "audit.lock" if settings.ledger_dsn else None)
    sink.write([])
    return sink
