"""Finds an adapter by name, and imports it only when it is chosen."""

from importlib.metadata import entry_points

from .interface import Adapter, AdapterUnavailable

ENTRY_POINT_GROUP = "memwarden.adapters"


def load_adapter(name: str) -> type[Adapter]:
    installed = entry_points(group=ENTRY_POINT_GROUP)
    matches = {point.value: point for point in installed.select(name=name)}
    if not matches:
        raise AdapterUnavailable(f"No adapter is called {name!r}. Installed: {', '.join(sorted(installed.names))}.")
    if len(matches) > 1:
        raise AdapterUnavailable(f"Several packages offer an adapter called {name!r}: {', '.join(sorted(matches))}.")
    (point,) = matches.values()
    try:
        adapter: type[Adapter] = point.load()
    except ModuleNotFoundError as error:
        owner = point.dist.name if point.dist else "its package"
        raise AdapterUnavailable(
            f"The {name!r} adapter needs the module {error.name!r}. Install {owner} with its extra {name!r}."
        ) from error
    return adapter
