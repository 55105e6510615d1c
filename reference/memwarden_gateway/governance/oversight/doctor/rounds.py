"""The doctor operation: its stages in order, a page at a time."""

import time
from collections.abc import Sequence
from typing import Literal

from memwarden.protocol import WireModel
from memwarden.protocol._backends import DoctorPage, DoctorQuery
from memwarden_adapters.adoption import Adoptable

from ....ledger.reports import inventory
from ...core.operation import Operation
from ...core.refusals import require_whole_tenant
from ...core.tokens import place_in, token_at
from .copies import check_copies
from .health import check_members, count_foreign
from .strays import find_strays
from .visit import Visit

_DEFAULT_LIMIT = 200
# No further step is begun after this, so that a slow backend makes more pages and not longer ones.
_PAGE_SECONDS = 5.0


class _Place(WireModel):
    """Where the round goes on."""

    stage: Literal["health", "memories", "versions", "strays", "foreign", "done"]
    tenant: str = ""
    name: str = ""
    """A memory's id, or a partition."""
    version: int = 0
    members: Sequence[str] = ()
    """Those still to be listed here. The cursor is the first one's."""
    cursor: str | None = None
    failing: Sequence[str] = ()


async def doctor(op: Operation, query: DoctorQuery) -> DoctorPage:
    require_whole_tenant(op)
    place = _Place(stage="health")
    if token := query.pagination_token:
        place = _Place.model_validate_json(place_in(op, token))
    visit = Visit(op, op.page_size(query.limit or _DEFAULT_LIMIT), list(place.failing))
    deadline = time.monotonic() + _PAGE_SECONDS
    while place.stage != "done":
        place = await _step(visit, place)
        if visit.page.checked >= visit.limit or time.monotonic() > deadline:
            break
        await op.services.ledger.give_way()
    op.event.result_count = len(visit.page.findings)
    if place.stage != "done":
        state = place.model_copy(update={"failing": visit.failing}).model_dump_json()
        visit.page.next_token = token_at(op, state)
    return visit.page


async def _step(visit: Visit, place: _Place) -> _Place:
    read, after, limit = visit.op.read, (place.tenant, place.name), visit.limit
    match place.stage:
        case "health":
            await check_members(visit)
            return _Place(stage="memories")
        case "memories":
            if not (entries := await read(lambda session: inventory.entries_after(session, *after, limit), heavy=True)):
                return _Place(stage="versions")
            await check_copies(visit, entries)
            return _Place(stage="memories", tenant=entries[-1].tenant, name=entries[-1].memory_id)
        case "versions":
            kept = await read(lambda session: inventory.kept_after(session, *after, place.version, limit), heavy=True)
            if not kept:
                return _Place(stage="strays")
            await check_copies(visit, kept)
            return _Place(stage="versions", tenant=kept[-1].tenant, name=kept[-1].memory_id, version=kept[-1].version)
        case "strays" if place.members:
            return _listed_to(place, await find_strays(visit, place.members[0], place.tenant, place.name, place.cursor))
        case "strays":
            if found := await read(lambda session: inventory.partition_after(session, *after)):
                return _Place(stage="strays", tenant=found[0], name=found[1], members=list(visit.members))
            able = [name for name, member in visit.members.items() if isinstance(member, Adoptable)]
            return _Place(stage="foreign", members=able)
        case "foreign" if place.members:
            return _listed_to(place, await count_foreign(visit, place.members[0], place.cursor))
    return _Place(stage="done")


def _listed_to(place: _Place, cursor: str | None) -> _Place:
    return place.model_copy(update={"cursor": cursor, "members": place.members[cursor is None :]})
