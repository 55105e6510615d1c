"""The Memories page: search and list. The views of one memory are in the modules that it registers."""

from typing import get_args

from starlette.responses import Response

from memwarden import InvalidObjectError
from memwarden.protocol import Json
from memwarden.protocol._finding import FIND, Tier
from memwarden.protocol._memory import MemoryType, Scope, Sensitivity, SubjectKind

from .. import memory_actions, memory_detail, memory_editing
from ..memory_lookup import STATES, widest_reach
from ..registry import Page
from ..visit import Visit

PAGE = Page(
    "memories",
    "Memories",
    icon="memories",
    order=20,
    roles=("admin", "reviewer"),
    styles=("memories.css", "machine.css"),
)

_A_PAGE = 25
_SEARCHED_STATES = ["active", "expired"]
_CHOICES = {
    "state": [*STATES, ("any", "Any")],
    "sensitivity": get_args(Sensitivity),
    "type": get_args(MemoryType),
    "scope": get_args(Scope),
    "kind": get_args(SubjectKind),
    "tier": get_args(Tier),
}
_FILTERS = ("state", "sensitivity", "type", "subject", "scope", "creator", "tier", "pinned")


@PAGE.get("/memories")
async def memories(visit: Visit) -> Response:
    asked = {name: visit.query.get(name, "").strip() for name in ("q", "kind", *_FILTERS)}
    page: Json = {"results": []}
    problem = None
    try:
        page = await visit.call(
            FIND,
            across=widest_reach(visit),
            limit=_A_PAGE,
            pagination_token=visit.query.get("after") or None,
            **_selection(asked),
        )
    except InvalidObjectError as error:
        problem = error.message.removeprefix("payload.")
    return visit.render(
        "memories.html",
        status=400 if problem else 200,
        page=page,
        problem=problem,
        asked=asked,
        choices=_CHOICES,
        is_filtered=any(asked[name] for name in _FILTERS if (name, asked[name]) != ("state", "active")),
    )


def _selection(asked: dict[str, str]) -> Json:
    every_state = _SEARCHED_STATES if asked["q"] else STATES
    fields = {
        "query": asked["q"],
        "newest_first": not asked["q"],
        "states": every_state if asked["state"] == "any" else [asked["state"] or "active"],
        "sensitivities": asked["sensitivity"] and [asked["sensitivity"]],
        "types": asked["type"] and [asked["type"]],
        "subject": asked["subject"] and {"kind": asked["kind"] or "user", "id": asked["subject"]},
        "is_pinned": bool(asked["pinned"]),
        **{name: asked[name] for name in ("scope", "creator", "tier")},
    }
    return {name: value for name, value in fields.items() if value}


PAGE.get("/memories/show")(memory_detail.show)
PAGE.post("/memories/reveal")(memory_detail.reveal)
PAGE.get("/memories/edit")(memory_editing.start)
PAGE.post("/memories/edit/reveal")(memory_editing.start_revealed)
PAGE.post("/memories/edit")(memory_editing.save)
PAGE.post("/memories/act")(memory_actions.act)
PAGE.get("/memories/purge")(memory_actions.confirm_purge)
PAGE.post("/memories/purge")(memory_actions.purge)
