"""Builds a gateway from its settings, in one place."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from filelock import FileLock

from memwarden import BackendError
from memwarden_adapters import Adapter, AdapterContext
from memwarden_adapters.registry import AdapterUnavailable, load_adapter
from memwarden_adapters.router import Router
from memwarden_adapters.sql.adapter import SqlAdapter
from memwarden_adapters.sql.base import SqlDatabase, Unusable
from memwarden_adapters.sql.database import Database
from memwarden_adapters.sql.session import Session

from .admin_key import ensure_admin_key
from .clock import Clock, system_clock
from .embedding.opening import open_embedder
from .governance.access.keyring import Keyring, reading_tokens
from .governance.content import ContentStore
from .governance.gateway import Gateway
from .governance.housekeeping import Housekeeper
from .governance.key_sharing import sharing_admin_key
from .governance.meaning.service import open_meaning
from .governance.operation import Services
from .governance.proof.background import keeping
from .governance.recall.shelves import Shelves
from .ledger import catalog, meta, owed
from .ledger.migrations import UnknownFormat
from .ledger.sink import AuditSink
from .ledger.store import DATABASE_FILE, Ledger
from .policy import PolicyHook
from .policy.loading import open_policy
from .settings import Settings, SettingsError


@asynccontextmanager
async def open_gateway(
    settings: Settings, *, clock: Clock = system_clock, policy: PolicyHook | None = None, adapter: Adapter | None = None
) -> AsyncIterator[Gateway]:
    """`policy` and `adapter` stand in for those that the settings name."""
    async with AsyncExitStack() as opened:
        policy = policy or await opened.enter_async_context(open_policy(settings))
        try:
            adapter_class = type(adapter) if adapter else load_adapter(settings.adapter)
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            sink = _open_sink(settings)
            # Two first starts at once would otherwise both make a key, and fight over switching the journal mode.
            with FileLock(settings.data_dir / "start.lock"):
                admin_key = ensure_admin_key(settings.data_dir)
                database = _open_database(settings)
                opened.callback(database.close)
                ledger = await Ledger.open(database, sink)
            opened.push_async_callback(ledger.finish)
            await _claim_store(ledger, settings)
            tokens = await opened.enter_async_context(reading_tokens(settings, ledger.hasher, clock))
            keyring = Keyring(settings, admin_key, ledger, clock, tokens)
            if _postgres_dsn(settings):
                await opened.enter_async_context(sharing_admin_key(ledger, keyring))
        except AdapterUnavailable as error:
            raise SettingsError(str(error)) from None
        except OSError as error:
            raise SettingsError(f"Cannot use {error.filename or settings.data_dir}: {error.strerror}") from None
        except (UnknownFormat, Unusable, BackendError, Database.Error) as error:
            place = "PostgreSQL" if _postgres_dsn(settings) else settings.data_dir
            raise SettingsError(f"Cannot open the store in {place}: {error}") from None
        locations = {
            "file": settings.file_storage_dir,
            "graph": settings.graph_db_path,
            "lancedb": settings.lancedb_dir,
        }
        embedder = None
        if settings.embedding_model and adapter_class._takes_embedder:
            if settings.embedding_url:
                raise SettingsError(f"The {settings.adapter} adapter takes only a local model, not --embedding-url")
            embedder = await opened.enter_async_context(open_embedder(settings))
        context = AdapterContext(
            data_dir=settings.data_dir,
            location=locations.get(settings.adapter),
            options=settings.options_of(settings.adapter),
            _database=database,
            _embedder=embedder,
        )
        try:
            adapter = adapter or adapter_class.open(context)
        except AdapterUnavailable as error:
            raise SettingsError(str(error)) from None
        router = Router(settings.adapter, adapter, holding=SqlAdapter(database))
        opened.push_async_callback(router.close)
        content = ContentStore(ledger, router, clock)
        shelves = Shelves(settings, ledger, content)
        opened.push_async_callback(shelves.close)
        meaning = None
        if settings.embedding_model and not embedder:
            meaning = await opened.enter_async_context(open_meaning(settings, ledger, router, content, policy, clock))
        services = Services(settings, ledger, router, content, shelves, policy, clock, asyncio.Event(), meaning)
        opened.push_async_callback(Housekeeper(services).stop)
        gateway = Gateway(services, keyring)
        opened.push_async_callback(gateway.close)
        await opened.enter_async_context(keeping(services, gateway.performer))
        yield gateway


def _postgres_dsn(settings: Settings) -> str | None:
    return settings.postgres_dsn if settings.adapter == "postgres" else None


def _open_database(settings: Settings) -> SqlDatabase:
    if dsn := _postgres_dsn(settings):
        from memwarden_adapters.sql.postgres.database import PostgresDatabase

        return PostgresDatabase(dsn)
    return Database(None if settings.adapter == "memory" else settings.data_dir / DATABASE_FILE)


def _open_sink(settings: Settings) -> AuditSink | None:
    if settings.audit_log is None:
        return None
    settings.audit_log.parent.mkdir(parents=True, exist_ok=True)
    sink = AuditSink(settings.audit_log, settings.data_dir / "audit.lock" if _postgres_dsn(settings) else None)
    sink.write([])
    return sink


async def _claim_store(ledger: Ledger, settings: Settings) -> None:
    """Under another adapter, the memories already in the catalog could be neither read nor purged."""

    def owner(session: Session) -> str:
        if catalog.is_empty(session) and not owed.overdue(session, 2**62, 1):
            meta.put(session, meta.SERVING_BACKEND, settings.adapter)
        return meta.settle(session, meta.SERVING_BACKEND, settings.adapter)

    if (name := await ledger.keep_books(owner)) != settings.adapter:
        raise SettingsError(
            f"The memories in {settings.data_dir} are kept by the {name} adapter: use that, or another --data-dir"
        )
