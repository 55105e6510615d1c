"""The `[backends.NAME]` tables and the routes between them, checked as a whole."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from memwarden.protocol import MemoryType, Sensitivity

from .kinds import Choice, UserPath

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

ROUTER = "router"

_NAME = re.compile("[a-z0-9][a-z0-9_-]{0,39}")
# Errors and receipts use these for the gateway's own parts.
_RESERVED = (ROUTER, "holding", "ledger", "embedder", "gateway")

Name: TypeAlias = Annotated[str, AfterValidator(lambda name: name.strip().casefold()), Field(min_length=1)]
Several: TypeAlias = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Condition: TypeAlias = Annotated[Several[T], Field(min_length=1)]
Fusion: TypeAlias = Choice[Literal["rrf", "max", "weighted"]]
Deadline: TypeAlias = Annotated[float, Field(gt=0, le=30)]


def plain_keys(table: Any) -> Any:
    """Takes keys in any letter case, with hyphens or underscores."""
    if not isinstance(table, dict):
        return table
    plain = {str(key).lower().replace("-", "_"): value for key, value in table.items()}
    if len(plain) < len(table):
        raise ValueError("a key is set twice")
    return plain


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, table: Any) -> Any:
        return plain_keys(table)


class RouteTable(_Table):
    to: Name
    mirrors: Several[Name] = []
    tenant: Condition[Annotated[str, Field(min_length=1)]] = []
    type: Condition[Choice[MemoryType]] = []
    sensitivity: Condition[Choice[Sensitivity]] = []
    data_zone: Condition[Name] = []

    @property
    def conditions(self) -> tuple[list[Any], ...]:
        return (self.tenant, self.type, self.sensitivity, self.data_zone)

    def covers(self, other: "RouteTable") -> bool:
        pairs = zip(self.conditions, other.conditions, strict=True)
        return all(not own or (others and set(others) <= set(own)) for own, others in pairs)


class RouterTable(_Table):
    routes: Several[RouteTable] = []
    fusion: Fusion = "rrf"
    weights: dict[Name, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}
    search_deadline_seconds: Deadline | None = None

    @property
    def backends(self) -> list[str]:
        return list(dict.fromkeys(name for route in self.routes for name in (route.to, *route.mirrors)))


class StoreTable(_Table):
    """Any further key is an option of the adapter."""

    model_config = ConfigDict(extra="allow")

    adapter: Name
    path: UserPath | None = None
    api_key_env: str | None = Field(default=None, min_length=1)


class Layout(NamedTuple):
    stores: dict[str, StoreTable]
    routers: dict[str, RouterTable]
    """Empty for a lone adapter. The outermost is `ROUTER`."""


def read_layout(adapter: str, tables: Mapping[str, Mapping[str, Any]], outermost: Mapping[str, Any]) -> Layout:
    """Raises ValueError, with one line for a person."""
    layout = Layout({}, {})
    for written, table in tables.items():
        name, where = written.casefold(), f"[backends.{written}]"
        if not _NAME.fullmatch(name) or name in _RESERVED:
            raise ValueError(f"{where}: a name is up to 40 letters, digits, - and _, and not {', '.join(_RESERVED)}")
        if name in layout.stores or name in layout.routers:
            raise ValueError(f"{where} is there twice")
        kinds = [str(value).strip().lower() for key, value in table.items() if key.lower() == "adapter"]
        if kinds == [ROUTER] or (not kinds and "routes" in map(str.lower, table)):
            layout.routers[name] = _read(RouterTable, {k: v for k, v in table.items() if k.lower() != "adapter"}, where)
        else:
            layout.stores[name] = _read(StoreTable, table if kinds else {"adapter": name, **table}, where)
    if adapter == ROUTER:
        layout.routers[ROUTER] = _read(RouterTable, outermost, "")
        used = _check_router(layout, [ROUTER])
    elif outermost:
        key = "routes" if "routes" in outermost else min(outermost)
        raise ValueError(f"{key} is for the router, but the adapter is {adapter}: add [[routes]], and name no adapter")
    else:
        used = {adapter}
        if layout.stores.setdefault(adapter, StoreTable(adapter=adapter)).adapter != adapter:
            raise ValueError(f"[backends.{adapter}] names another adapter than --adapter {adapter}")
    if unused := sorted({*layout.stores, *layout.routers} - used):
        cure = "send a route to it" if adapter == ROUTER else f"the adapter is {adapter}, so add [[routes]]"
        raise ValueError(f"Nothing uses [backends.{unused[0]}]: {cure}, or remove it")
    return layout


def _read(model: type[Model], table: Mapping[str, Any], where: str) -> Model:
    try:
        return model.model_validate(dict(table))
    except ValidationError as error:
        # A misspelt key is also a missing one.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = list(problem["loc"])
        if place[:1] == ["routes"] and len(place) > 1:
            place[:2] = [f"route {int(place[1]) + 1}"]
        message = "no such key" if problem["type"] == "extra_forbidden" else problem["msg"]
        words = [where, *(part for part in place if isinstance(part, str)), message.removeprefix("Value error, ")]
        raise ValueError(": ".join(filter(None, words))) from None


def _check_router(layout: Layout, way: list[str]) -> set[str]:
    """Returns the names that the last router of `way` uses, at any depth, and its own."""
    router, where = layout.routers[way[-1]], "" if len(way) == 1 else f"[backends.{way[-1]}]: "
    for number, route in enumerate(router.routes, 1):
        for earlier, other in enumerate(router.routes[: number - 1], 1):
            if other.covers(route):
                raise ValueError(f"{where}route {number} is never reached, since route {earlier} takes its memories")
        if len({route.to, *route.mirrors}) <= len(route.mirrors):
            raise ValueError(f"{where}route {number} names a backend twice")
    if not router.routes or any(router.routes[-1].conditions):
        raise ValueError(f"{where}[[routes]] must end with a route that has no condition, for all other memories")
    if router.weights and router.fusion != "weighted":
        raise ValueError(f'{where}weights need fusion = "weighted"')
    if strangers := sorted(router.weights.keys() - set(router.backends)):
        raise ValueError(f"{where}weights: no route of this router names {strangers[0]!r}")
    used = {way[-1]}
    for name in router.backends:
        if name in way:
            raise ValueError(f"Routes go round in a circle: {' -> '.join([*way[way.index(name) :], name])}")
        if name not in layout.stores and name not in layout.routers:
            known = ", ".join(sorted({*layout.stores, *layout.routers} - {ROUTER})) or "none"
            raise ValueError(f"{where}a route names {name!r}, but there is no [backends.{name}]. There are: {known}")
        used |= _check_router(layout, [*way, name]) if name in layout.routers else {name}
    return used
