"""One memory: its content, versions, lineage, and who was shown it."""

from collections.abc import Awaitable
from dataclasses import dataclass
from itertools import pairwise

from starlette.responses import Response

from memwarden import PolicyDeniedError
from memwarden.protocol import Json
from memwarden.protocol._endpoints import AUDIT_TAIL
from memwarden.protocol._history import HISTORY, LINEAGE

from ..governance.access.sessions import CONSOLE
from .machine_drawing import draw
from .memory_lookup import Call, is_veiled, look_up, look_up_many, named_id
from .visit import REVEAL, Visit

_VERSIONS_A_PAGE = 20
_LINKS_SHOWN = 50
_EVENTS_READ = 100
_NO_CHANGE = ("updated_at", "backend_ref")


@dataclass
class Reader:
    name: str
    role: str
    acting_for: Json | None
    how: str
    return_mode: str
    last_at: str
    times: int = 0


async def show(visit: Visit) -> Response:
    return await _page(visit, visit.call)


async def reveal(visit: Visit) -> Response:
    """Nothing remembers it, so the next page is veiled again."""
    return await _page(visit, visit.reveal)


async def _page(visit: Visit, call: Call) -> Response:
    memory_id = named_id(visit)
    readers = await _readers(visit, memory_id)
    found = await look_up(visit, call, memory_id)
    memory, after = found["memory"], visit.query.get("after") or None
    history = await _if_allowed(call(HISTORY, memory_id=memory_id, limit=_VERSIONS_A_PAGE, pagination_token=after))
    lineage = await _if_allowed(visit.call(LINEAGE, memory_id=memory_id, limit=_LINKS_SHOWN))
    versions = history["versions"] if history else []
    return visit.render(
        "memory.html",
        found=found,
        drawing=draw(memory["content"].get("fsm")) if memory["type"] == "procedural_rule" else None,
        history=history,
        changes={newer["version"]: _changed(older, newer) for newer, older in pairwise(versions)},
        lineage=lineage,
        relatives=await relatives(visit, lineage["links"] if lineage else []),
        readers=readers,
        is_veiled=any(map(is_veiled, [found, *(version["view"] for version in versions if "view" in version)])),
        is_revealed=call == visit.reveal,
    )


async def _if_allowed(answer: Awaitable[Json]) -> Json | None:
    """A policy may withhold one part of the page."""
    try:
        return await answer
    except PolicyDeniedError as error:
        if error.status != 403:
            raise
        return None


async def relatives(visit: Visit, links: list[Json]) -> list[tuple[Json, Json]]:
    """Each link, with the memory at its far end. A reveal does not extend to those."""
    ends = [link["target_memory_id" if link["direction"] == "earlier" else "source_memory_id"] for link in links]
    found = await look_up_many(visit, visit.call, set(ends))
    return [(link, found[end]) for link, end in zip(links, ends, strict=True) if end in found]


def _changed(older: Json, newer: Json) -> list[str]:
    if "view" not in older or "view" not in newer:
        return []
    before, after = older["view"]["memory"], newer["view"]["memory"]
    is_comparable = older["view"]["return_mode"] == newer["view"]["return_mode"] == "raw"
    ignored = _NO_CHANGE if is_comparable else (*_NO_CHANGE, "content", "evidence", "evidence_refs", "extensions")
    return [name for name in {**before, **after} if name not in ignored and before.get(name) != after.get(name)]


async def _readers(visit: Visit, memory_id: str) -> list[Reader] | None:
    showings: list[tuple[Json, str]] = []
    # Asked apart, so that looks from the console do not crowd out the agents' searches.
    for action in ("search", "read"):
        asked = visit.call(AUDIT_TAIL, target_memory_id=memory_id, action=action, limit=_EVENTS_READ, in_full=True)
        if (tail := await _if_allowed(asked)) is None:
            return None
        showings += [(each, each["disclosed"][memory_id]) for each in tail["entries"] if memory_id in each["disclosed"]]
    readers: dict[str, Reader] = {}
    for entry, mode in sorted(showings, key=lambda showing: -showing[0]["sequence"]):
        reader = _reader_in(entry, mode)
        alike = repr((reader.name, reader.role, reader.acting_for, reader.how, reader.return_mode))
        readers.setdefault(alike, reader).times += 1
    return list(readers.values())


def _reader_in(entry: Json, mode: str) -> Reader:
    event, role = entry["event"], entry["role"]
    context = event["policy_context"]
    if role != "agent" and context.get("channel") == CONSOLE:
        how = "reveal" if context.get("task_type") == REVEAL else "console"
        return Reader(entry.get("credential") or role, role, None, how, mode, event["timestamp"])
    how = entry["operation"].removeprefix("ext/")
    return Reader(context["actor_agent"], role, context["acting_for_subject"], how, mode, event["timestamp"])
