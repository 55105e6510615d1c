"""The Overview page: a tenant's figures, and the memories that need tidying."""

import math
from collections import Counter
from datetime import date
from typing import NamedTuple, get_args

from starlette.responses import JSONResponse, Response

from memwarden import BackendError, ConflictUnresolvedError
from memwarden.protocol import Json
from memwarden.protocol._endpoints import EXPIRE
from memwarden.protocol._memory import MemoryState, Sensitivity
from memwarden.protocol._oversight import AUDIT_VERIFY, OVERVIEW, UPKEEP
from memwarden.protocol._tending import MERGE, PIN

from ...contract.problems import invalid
from ..memory_lookup import look_up_many
from ..registry import Page
from ..rendering import counted, url
from ..visit import Visit

PAGE = Page(
    "overview",
    "Overview",
    icon="overview",
    order=10,
    roles=("reviewer", "auditor", "admin"),
    is_tenant_wide=True,
    styles=("overview.css",),
    scripts=("overview.js",),
)


class Share(NamedTuple):
    """A part of a stacked bar. `start` and `width` are percentages."""

    name: str
    size: int
    start: float
    width: float


@PAGE.get("/overview")
async def overview(visit: Visit) -> Response:
    figures = await visit.call(OVERVIEW)
    days = [day | {"label": _day_name(day["date"])} for day in figures.get("activity", [])]
    upkeep = None
    # A backend that is down would hold up the very page that says so.
    if visit.role in UPKEEP.roles and all(backend["is_answering"] for backend in figures["backends"]):
        try:
            upkeep = await visit.call(UPKEEP)
        except BackendError:
            upkeep = None
    return visit.render(
        "overview.html",
        figures=figures,
        states=_shares(figures["memories"], "state", get_args(MemoryState)),
        sensitivities=_shares(figures["memories"], "sensitivity", get_args(Sensitivity)),
        days=days,
        top=_round_top(max((day["events"] for day in days), default=0)),
        upkeep=upkeep,
        may_tidy=visit.role in UPKEEP.roles,
    )


@PAGE.post("/overview/verify")
async def verify(visit: Visit) -> Response:
    return JSONResponse(await visit.call(AUDIT_VERIFY, pagination_token=visit.form.get("after") or None))


@PAGE.post("/overview/pin")
async def pin(visit: Visit) -> Response:
    await visit.call(PIN, memory_id=visit.form.get("id"))
    return _done(visit, "Pinned. It will not be listed as stale again.")


@PAGE.post("/overview/expire")
async def expire(visit: Visit) -> Response:
    await visit.call(EXPIRE, memory_id=visit.form.get("id"), reason="Stale")
    return _done(visit, "Expired. It can be reinstated from its own page.")


@PAGE.post("/overview/merge")
async def merge(visit: Visit) -> Response:
    kept, others = await _choice(visit)
    await visit.call(MERGE, canonical_id=kept, duplicate_ids=others, reason="Duplicate")
    return _done(visit, f"Merged {counted(len(others), 'duplicate')} into the memory that you chose.")


@PAGE.post("/overview/keep")
async def keep(visit: Visit) -> Response:
    _, others = await _choice(visit)
    for memory_id in others:
        await visit.call(EXPIRE, memory_id=memory_id, reason="Contradicted by a memory that was kept")
    return _done(visit, f"Kept one, and expired {counted(len(others), 'other')}.")


async def _choice(visit: Visit) -> tuple[str, list[str]]:
    kept, ids = visit.form.get("keep", ""), visit.form.getlist("id")
    if kept not in ids:
        raise invalid("keep", "must be one of the memories listed")
    # On a page that is out of date, the choice could end the only memory that is left.
    found = await look_up_many(visit, visit.call, [kept])
    if kept not in found or found[kept]["state"] != "active":
        message = "Nothing was done: the memory that you chose is no longer active."
        raise ConflictUnresolvedError(message, {"reason": "stale_form"})
    return kept, [memory_id for memory_id in ids if memory_id != kept]


def _done(visit: Visit, message: str) -> Response:
    return visit.redirect(url("/overview"), message)


def _shares(counts: list[Json], label: str, names: tuple[str, ...]) -> list[Share]:
    sizes: Counter[str] = Counter()
    for each in counts:
        sizes[each[label]] += each["count"]
    shares, start = [], 0.0
    for name in names:
        width = 100 * sizes[name] / (sizes.total() or 1)
        shares.append(Share(name, sizes[name], round(start, 2), round(width, 2)))
        start += width
    return shares


def _day_name(text: str) -> str:
    day = date.fromisoformat(text)
    return f"{day.day} {day:%b}"


def _round_top(highest: int) -> int:
    """The end of an axis, whose half is round too."""
    unit = 10 ** int(math.log10(max(highest, 1)))
    return int(next(unit * step for step in (2, 4, 6, 8, 10) if unit * step >= highest))
