"""The neighbors operation: the memories one or two hops from a memory or an entity."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from memwarden import UnsupportedCapabilityError
from memwarden.protocol import SearchPayload
from memwarden.protocol._graph import Neighbor, NeighborsPage, NeighborsPayload
from memwarden_adapters.text.names import plain_name

from ....contract.problems import over_limit
from ...content.store import damaged
from ...core import reach
from ...core.operation import Operation
from ..criteria import read_criteria
from ..search import partial_failure
from ..search_space import SearchSpace
from .hops import Edge, Way, way_from_entity, ways_from
from .walking import Hop, Walk

_DEFAULT_LIMIT = 100
_ORIGINS_AT_ONCE = 10


class _Found(NamedTuple):
    depth: int
    way: Way
    hop: Hop


async def neighbors(op: Operation, payload: NeighborsPayload) -> NeighborsPage:
    router, settings = op.services.router, op.services.settings
    op.require("search")
    if not router.description.has_graph:
        message = f"The {router.serving} adapter keeps no graph. The graph adapter does."
        raise UnsupportedCapabilityError(message, {"reason": "no_graph"})
    for name, text in (("entity", payload.entity), ("relation", payload.relation)):
        if len(text or "") > settings.max_query_chars:
            raise over_limit(f"payload.{name}", "max_query_chars", settings.max_query_chars, "characters")
    # The walk sees what a search without filters would.
    asked = SearchPayload(query="", limit=payload.limit or _DEFAULT_LIMIT, timeout_ms=payload.timeout_ms)
    criteria = read_criteria(asked, settings, op.services.shelves.analyser)
    follows = partial(_follows, payload.direction, payload.relation and _comparable(payload.relation))

    if payload.memory_id is None:
        walk, ways = Walk(await SearchSpace.of(op, criteria), follows), way_from_entity(payload.entity or "")
    else:
        start = await op.existing_entry(payload.memory_id, to_change=False)
        reach.require_findable(op.caller, start)
        decision = op.require("view", start)
        space = await SearchSpace.of(op, criteria, start.partition)
        walk, ways = Walk(space, follows), []
        op.rely_on_standing([start])
        if space.admit(start):
            if not (places := await walk.places([(start, decision)])):
                raise damaged(op.services.router, start)
            # The reply gives away the edges that this memory declares.
            op.show(start, places[0].memory, decision)
            ways = ways_from(places[0])

    found = await _find(walk, ways, payload, criteria.limit + 1)
    page = found[: criteria.limit]
    op.rely_on_standing([item.hop.place.entry for item in page])
    op.event.result_count = len(page)
    return NeighborsPage(
        neighbors=[_neighbor(op, item) for item in page],
        truncated=len(found) > len(page) or walk.is_cut_short,
        partial_failure=partial_failure(op, [entry for entry, _ in walk.damaged.values()]),
    )


async def _find(walk: Walk, first_ways: Sequence[Way], payload: NeighborsPayload, wanted: int) -> list[_Found]:
    """Nearest first, and each memory once."""
    found: list[_Found] = []
    visited = {payload.memory_id} if payload.memory_id else set()
    taken: dict[tuple[str, str], Way] = {}

    async def take(ways: Sequence[Way], depth: int) -> None:
        untaken = [way for way in ways if taken.setdefault(way.identity, way) is way]
        async for way, hops in walk.hops(untaken, wanted - len(found), visited):
            found.extend(_Found(depth, way, hop) for hop in hops)
            visited.update(hop.place.entry.memory_id for hop in hops)
            if len(found) >= wanted:
                return

    await take(first_ways, 1)
    bridges = [item.hop.place for item in found if item.hop.place.is_raw] if payload.depth == 2 else []
    for start in range(0, len(bridges), _ORIGINS_AT_ONCE):
        if len(found) < wanted and not walk.is_cut_short:
            await take([way for place in bridges[start : start + _ORIGINS_AT_ONCE] for way in ways_from(place)], 2)
    return found


def _follows(direction: str | None, relation: str | None, edge: Edge) -> bool:
    return direction in (None, "both", edge.direction) and (not relation or relation == _comparable(edge.relation))


def _comparable(relation: str) -> str:
    return plain_name(relation) or relation


def _neighbor(op: Operation, found: _Found) -> Neighbor:
    place, origin = found.hop.place, found.way.origin
    return Neighbor(
        **vars(op.show(place.entry, place.memory, place.decision)),
        **found.hop.edge._asdict(),
        depth=found.depth,
        from_memory_id=origin.entry.memory_id if origin else None,
    )
