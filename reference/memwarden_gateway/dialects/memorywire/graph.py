"""How far apart hits are, by links and relationships. It reads only views, so what policy hides joins nothing."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from memwarden.protocol import Json, Memory

from ...governance.content.edges import entities_named, entities_of, pointers_of
from ..selections import field_test
from .agent import Agent
from .records import metadata_of
from .selecting import selection_of

_MOST_BRIDGES = 1000


async def distances(agent: Agent, hits: Sequence[Json], hops: int) -> dict[str, dict[str, int]]:
    """For each hit, the others within `hops`, and no more than two."""
    ids = [hit["memory"]["memory_id"] for hit in hits]
    bridges = await _bridges(agent, hits) if hops > 1 and len(hits) > 1 else []
    adjacent = _adjacency([*hits, *bridges])
    found: dict[str, dict[str, int]] = {memory_id: {} for memory_id in ids}
    for one, other in combinations(ids, 2):
        if other in adjacent[one]:
            found[one][other] = found[other][one] = 1
        elif hops > 1 and not adjacent[one].isdisjoint(adjacent[other]):
            found[one][other] = found[other][one] = 2
    return found


async def _bridges(agent: Agent, hits: Sequence[Json]) -> list[Json]:
    """The memories that could lie between two hits."""
    memories = [Memory.model_validate(hit["memory"]) for hit in hits]
    ids = [memory.memory_id for memory in memories]
    targets = [pointer.target for memory in memories for pointer in pointers_of(memory)]
    ways = [
        field_test(["memory_id"], "in", targets),
        field_test(["extensions", "graph:target_memory_id"], "in", ids),
        field_test(["derived_from"], "ne", []),
        field_test(["type"], "eq", "relationship"),
    ]
    selection = selection_of(agent.id)
    selection["where_any"] = [[*group, way] for group in selection["where_any"] for way in ways]
    page = await anext(agent.pages(**selection, newest_first=True, limit=_MOST_BRIDGES))
    return [view for view in page["results"] if view["memory"]["memory_id"] not in ids]


def _adjacency(views: Sequence[Json]) -> dict[str, set[str]]:
    memories = {view["memory"]["memory_id"]: Memory.model_validate(view["memory"]) for view in views}
    adjacent: dict[str, set[str]] = {memory_id: set() for memory_id in memories}

    def join(memory_id: str, others: set[str]) -> None:
        adjacent[memory_id] |= others
        for other in others:
            adjacent[other].add(memory_id)

    for memory_id, memory in memories.items():
        join(memory_id, {pointer.target for pointer in pointers_of(memory)} & memories.keys())

    readable = [view for view in views if view["return_mode"] == "raw"]
    related: dict[str, set[str]] = defaultdict(set)
    for view in readable:
        memory_id = view["memory"]["memory_id"]
        for entity in entities_of(memories[memory_id]):
            related[entity].add(memory_id)
    about: dict[str, set[str]] = defaultdict(set)
    for view in readable:
        memory_id, name = view["memory"]["memory_id"], metadata_of(view["memory"]).get("entity_name")
        text = view["consumable_text"]
        if isinstance(name, str) and name:
            about[name].add(memory_id)
            text = f"{name}\n{text}"
        for entity in {*entities_of(memories[memory_id]), *entities_named(text, related)}:
            join(memory_id, related[entity])
    for same_entity in about.values():
        for memory_id in same_entity:
            adjacent[memory_id] |= same_entity
    return adjacent
