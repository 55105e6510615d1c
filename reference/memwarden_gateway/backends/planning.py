"""Works out each store's class, folder and options, before any is opened."""

import os
from collections.abc import Collection
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from memwarden_adapters import Adapter, AdapterUnavailable
from memwarden_adapters.registry import load_adapter
from memwarden_adapters.sql.own_file import SqliteFileAdapter

from ..ledger.store import DATABASE_FILE
from ..settings import Settings, SettingsError, flag_of
from ..settings.routing import ROUTER, StoreTable

_BUILT_IN = ("sqlite", "postgres", "memory", "file", "graph")
# The setting that moves each adapter's files, and their name in its data folder otherwise.
_PLACES = {
    "file": ("file_storage_dir", "memories"),
    "graph": ("graph_db_path", "graph.db"),
    "lancedb": ("lancedb_dir", "lancedb"),
}
_SERVICE_FLAGS = {"url": "backend_url", "api_key": "backend_api_key"}


class Plan(NamedTuple):
    adapter: str
    adapter_class: type[Adapter]
    location: Path | None
    options: dict[str, Any]

    @property
    def kind(self) -> str:
        """Stored, to notice when a name comes to mean another sort of store."""
        return "sqlite file" if self.adapter_class is SqliteFileAdapter else self.adapter


def plan_stores(settings: Settings, stand_in: Adapter | None = None) -> dict[str, Plan]:
    """`stand_in` takes the place of a lone adapter."""
    if stand_in:
        return {settings.adapter: Plan(settings.adapter, type(stand_in), None, {})}
    plans = {}
    for name, table in settings.layout.stores.items():
        try:
            plans[name] = _plan(settings, table)
        except AdapterUnavailable as error:
            raise refusal(settings, name, error) from None
    if settings.adapter == ROUTER:
        _require_flags_unambiguous(settings)
        if settings.ledger_dsn and (ledger := settings.data_dir / DATABASE_FILE).exists():
            raise SettingsError(f"A postgres backend holds the ledger too, but {ledger} is one: use another --data-dir")
    return plans


def refusal(settings: Settings, name: str, error: Exception) -> SettingsError:
    return SettingsError(f"[backends.{name}]: {error}" if settings.adapter == ROUTER else str(error))


def folder_of(settings: Settings, name: str, heir: str | None) -> Path:
    """The store that was here before the router keeps the data folder itself."""
    return settings.data_dir if name == heir else settings.data_dir / "backends" / name


def require_apart(settings: Settings, plans: dict[str, Plan], heir: str | None) -> None:
    """Two names for one store would take each other's copies for their own."""
    places: dict[str, Path] = {}
    for name, plan in plans.items():
        if plan.kind in ("sqlite", "postgres"):
            places[name] = (settings.data_dir / DATABASE_FILE).resolve()
        else:
            usual = _PLACES[plan.adapter][1] if plan.adapter in _PLACES else name
            places[name] = (plan.location or folder_of(settings, name, heir) / usual).resolve()
    for one, other in combinations(plans, 2):
        both = f"[backends.{one}] and [backends.{other}]"
        if places[one].is_relative_to(places[other]) or places[other].is_relative_to(places[one]):
            raise SettingsError(f"{both} share {min(places[one], places[other])}: give each a path of its own")
        if _account(plans[one]) == _account(plans[other]) and not plans[one].options.keys().isdisjoint(_SERVICE_FLAGS):
            raise SettingsError(f"{both} are the same account: keep one")


def _account(plan: Plan) -> tuple[object, ...]:
    url, *rest = (plan.options.get(name) for name in ("url", "api_key", "tenant"))
    return plan.adapter, str(url).rstrip("/").lower(), *rest


def _plan(settings: Settings, table: StoreTable) -> Plan:
    adapter, location, options = table.adapter, table.path, dict(table.model_extra or {})
    adapter_class = load_adapter(adapter)
    if adapter in _BUILT_IN and (unknown := [*options, *(["api_key_env"] if table.api_key_env else [])]):
        raise AdapterUnavailable(f"The backend's option {unknown[0]}: no such option")
    if location and adapter in ("memory", "postgres"):
        raise AdapterUnavailable(f"The {adapter} adapter takes no path")
    if adapter == "sqlite" and (location or settings.ledger_dsn):
        if settings.adapter != ROUTER:
            raise AdapterUnavailable("A lone sqlite adapter takes no path, since it shares the ledger: see --data-dir")
        adapter_class = SqliteFileAdapter
    if table.api_key_env:
        if "api_key" in options:
            raise AdapterUnavailable("Give api_key or api_key_env, not both")
        # The name is not repeated, in case the key itself was written there.
        if not (key := os.environ.get(table.api_key_env)):
            raise AdapterUnavailable("The variable that api_key_env names is not set")
        options["api_key"] = key
    if adapter in _PLACES:
        location = getattr(settings, _PLACES[adapter][0]) or location
    if _is_service(adapter) or settings.adapter != ROUTER:
        options |= {option: value for option, flag in _SERVICE_FLAGS.items() if (value := getattr(settings, flag))}
    return Plan(adapter, adapter_class, location, options)


def _is_service(adapter: str) -> bool:
    return adapter not in _BUILT_IN and adapter not in _PLACES


def _require_flags_unambiguous(settings: Settings) -> None:
    adapters = [table.adapter for table in settings.layout.stores.values()]
    takers: dict[str, Collection[str]] = {
        **{flag: list(filter(_is_service, adapters)) for flag in _SERVICE_FLAGS.values()},
        **{flag: [each for each in adapters if each == adapter] for adapter, (flag, _) in _PLACES.items()},
    }
    for flag, backends in takers.items():
        if getattr(settings, flag) and len(backends) > 1:
            raise SettingsError(f"{flag_of(flag)} could mean several backends: set it in one's [backends.NAME] table")
