"""Opens the serving backend, which may be a router over several, and the model that they share."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from memwarden_adapters import Adapter, AdapterContext, AdapterUnavailable
from memwarden_adapters.embedder import Embedder, ModelIdentity
from memwarden_adapters.router import Router
from memwarden_adapters.routing.adapter import SEARCH_SECONDS, RouterAdapter
from memwarden_adapters.routing.routes import Route
from memwarden_adapters.sql.adapter import SqlAdapter

from ..embedding.opening import open_embedder
from ..ledger.memories import vectors
from ..ledger.store import Ledger
from ..settings import Settings, SettingsError
from ..settings.routing import ROUTER, Layout
from .claiming import claim_for_router, find_heir
from .planning import Plan, folder_of, refusal, require_apart


class Backends(NamedTuple):
    router: Router
    ranking_embedder: Embedder | None
    """The model, if the gateway is to rank with it."""


@asynccontextmanager
async def open_backends(
    settings: Settings, plans: dict[str, Plan], ledger: Ledger, stand_in: Adapter | None
) -> AsyncIterator[Backends]:
    is_routed = settings.adapter == ROUTER
    heir = await find_heir(ledger, settings, plans) if is_routed else settings.adapter
    require_apart(settings, plans, heir)
    takers = [name for name, plan in plans.items() if settings.embedding_model and plan.adapter_class._takes_embedder]
    if takers and settings.embedding_url:
        raise SettingsError(f"The {plans[takers[0]].adapter} adapter takes only a local model, not --embedding-url")
    async with AsyncExitStack() as opened:
        model = await opened.enter_async_context(AsyncExitStack())
        embedder = await _open_model(model, settings, ledger) if takers else None
        stores: dict[str, Adapter] = {}
        for name, plan in plans.items():
            context = AdapterContext(
                data_dir=folder_of(settings, name, heir),
                location=plan.location,
                options=plan.options,
                _database=ledger.database,
                _embedder=embedder if name in takers else None,
            )
            try:
                context.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                stores[name] = stand_in or plan.adapter_class.open(context)
            except (AdapterUnavailable, OSError) as error:
                raise refusal(settings, name, error) from None
            opened.push_async_callback(stores[name].close)
        is_ranked = any(not each.describe().has_search for name, each in stores.items() if name not in takers)
        if settings.embedding_model and not takers:
            if not is_ranked:
                message = f"--embedding-model cannot go with the {settings.adapter} adapter, which has its own search"
                raise SettingsError(message)
            embedder = await _open_model(model, settings, ledger)
        if is_routed:
            await claim_for_router(ledger, settings, plans)
        serving = _router(settings.layout, ROUTER, stores, SEARCH_SECONDS) if is_routed else stores[settings.adapter]
        router = Router(settings.adapter, serving, holding=SqlAdapter(ledger.database))
        yield Backends(router, embedder if is_ranked else None)


async def _open_model(opened: AsyncExitStack, settings: Settings, ledger: Ledger) -> Embedder:
    stored = await ledger.read(vectors.stored_model)
    return await opened.enter_async_context(open_embedder(settings, ModelIdentity(*stored[:3]) if stored else None))


def _router(layout: Layout, name: str, stores: Mapping[str, Adapter], seconds: float) -> RouterAdapter:
    table = layout.routers[name]
    seconds = table.search_deadline_seconds or seconds
    return RouterAdapter(
        {each: stores[each] if each in stores else _router(layout, each, stores, seconds) for each in table.backends},
        [Route(**route.model_dump()) for route in table.routes],
        fusion=table.fusion,
        weights=table.weights,
        search_seconds=seconds,
    )
