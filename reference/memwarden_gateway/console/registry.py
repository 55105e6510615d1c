"""What a page is, and which pages there are.

PAGE = Page("things", "Things", icon="list", order=50, roles=("admin",), styles=("things.css",))

@PAGE.get("/things")
async def things(visit: Visit) -> Response:
    return visit.render("things.html", found=await visit.call(LIST_THINGS, limit=50))
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, TypeAlias

from starlette.responses import Response

from memwarden.protocol._endpoint import Role

from ..governance.core.identity import Identity

if TYPE_CHECKING:
    from .visit import Visit

View: TypeAlias = Callable[["Visit"], Awaitable[Response]]


@dataclass(eq=False)
class Page:
    name: str
    """The navigation links to /console/<name>."""
    title: str
    icon: str
    """A name in templates/icons.html."""
    order: int
    roles: tuple[Role, ...]
    """To whom the navigation offers it. Access is the operations' affair."""
    is_tenant_wide: bool = False
    """It is not offered to a key that is bound to one subject."""
    styles: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    """Files in static/. A script is loaded as a module."""
    views: dict[tuple[str, str], View] = field(default_factory=dict)
    """By method, and path below /console. Ids go in the query, since one may hold a slash or be `..`."""

    def get(self, path: str) -> Callable[[View], View]:
        return lambda view: self.views.setdefault(("GET", path), view)

    def post(self, path: str) -> Callable[[View], View]:
        """The view is reached only with the form's CSRF token."""
        return lambda view: self.views.setdefault(("POST", path), view)

    def is_offered_to(self, identity: Identity) -> bool:
        return identity.role in self.roles and not (self.is_tenant_wide and identity.subject)


@cache
def all_pages() -> list[Page]:
    package = import_module(".pages", __package__)
    modules = [import_module(f"{package.__name__}.{found.name}") for found in iter_modules(package.__path__)]
    return sorted((module.PAGE for module in modules if hasattr(module, "PAGE")), key=lambda page: page.order)
