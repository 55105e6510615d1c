"""A memory's lifecycle, from its page."""

from typing import Any

from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._endpoint import Endpoint
from memwarden.protocol._endpoints import DELETE, EXPIRE, PURGE, REVOKE
from memwarden.protocol._history import LINEAGE, REINSTATE, ROLLBACK
from memwarden.protocol._tending import PIN

from ..contract.problems import invalid
from .memory_detail import relatives
from .memory_lookup import look_up, named_id, whole_number
from .rendering import url
from .visit import Visit

_ENDINGS = {"expire": EXPIRE, "revoke": REVOKE, "delete": DELETE}
_DERIVATIVES_SHOWN = 100


async def act(visit: Visit) -> Response:
    endpoint, payload, done = _asked_for(visit)
    return await _perform(visit, endpoint, payload, done, url("/memories/show", id=named_id(visit)))


def _asked_for(visit: Visit) -> tuple[Endpoint[Any], Json, str]:
    match action := visit.form.get("action"):
        case "pin" | "unpin":
            return PIN, {"is_pinned": action == "pin"}, f"The memory is {action}ned."
        case "expire" | "revoke" | "delete":
            return _ENDINGS[action], {"reason": visit.reason}, f"The memory is {action}d."
        case "reinstate":
            choices = {name: name in visit.form for name in ("clear_ttl", "supersede")}
            return REINSTATE, {**choices, "reason": visit.reason}, "The memory is active again."
        case "rollback":
            versions = {name: whole_number(visit, name) for name in ("version", "expected_version")}
            return ROLLBACK, versions, f"Version {versions['version']} is stored again, as the newest."
    raise invalid("action", "is not one that a memory has")


async def confirm_purge(visit: Visit) -> Response:
    memory_id = named_id(visit)
    found = await look_up(visit, visit.call, memory_id)
    lineage = await visit.call(LINEAGE, memory_id=memory_id, limit=_DERIVATIVES_SHOWN)
    doomed, links = {memory_id}, []
    for link in sorted(lineage["links"], key=lambda link: link["depth"]):
        is_derived = link["relation"] == "derived_from" and link["target_memory_id"] in doomed
        if is_derived and link["direction"] == "later" and link["source_memory_id"] not in doomed:
            doomed.add(link["source_memory_id"])
            links.append(link)
    derived = await relatives(visit, links)
    return visit.render("memory_purge.html", found=found, derived=derived, has_more="next_token" in lineage)


async def purge(visit: Visit) -> Response:
    if "confirmed" not in visit.form:
        return visit.redirect(url("/memories/purge", id=named_id(visit)), "Tick the box to confirm the purge.", "warn")
    done = "The memory is purged, with its versions and whatever was derived from it."
    return await _perform(visit, PURGE, {"reason": visit.reason}, done, url("/memories"))


async def _perform(visit: Visit, endpoint: Endpoint[Any], payload: Json, done: str, then: str) -> Response:
    memory_id = named_id(visit)
    try:
        await visit.call(endpoint, memory_id=memory_id, **payload)
    except MGPError as error:
        if error.status not in (400, 403, 409):
            raise
        tone = "warn" if "review_id" in error.details else "bad"
        return visit.redirect(url("/memories/show", id=memory_id), error.message, tone)
    return visit.redirect(then, done)
