"""The Map page. Its script asks for the map once the page is up, and draws it."""

from typing import get_args

from starlette.responses import JSONResponse, Response

from memwarden import MGPError
from memwarden.protocol._memory import SubjectKind
from memwarden.protocol._oversight import MAP

from ..registry import Page
from ..rendering import url
from ..visit import Visit

PAGE = Page(
    "map",
    "Map",
    icon="map",
    order=25,
    roles=MAP.roles,
    is_tenant_wide=True,
    styles=("map.css",),
    scripts=("map.js",),
)


@PAGE.get("/map")
async def map_page(visit: Visit) -> Response:
    kind, name = _subject(visit)
    source = url("/map/data", kind=name and kind, subject=name)
    return visit.render("map.html", source=source, kind=kind, name=name, kinds=get_args(SubjectKind))


@PAGE.get("/map/data")
async def map_data(visit: Visit) -> Response:
    kind, name = _subject(visit)
    try:
        return JSONResponse(await visit.call(MAP, subject={"kind": kind, "id": name} if name else None))
    except MGPError as error:
        return JSONResponse({"message": error.message}, error.status)


def _subject(visit: Visit) -> tuple[str, str]:
    return visit.query.get("kind") or "user", visit.query.get("subject", "").strip()
