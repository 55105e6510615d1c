"""The edges that a memory declares, and the nodes under which a graph adapter files it."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from memwarden.protocol import Json, Memory
from memwarden_adapters import Record
from memwarden_adapters.text.names import plain_name

_UNNAMED_RELATION = "related_to"


class Pointer(NamedTuple):
    """An edge from the memory that declares it to another."""

    target: str
    relation: str
    edge_type: str | None = None


class Entity(NamedTuple):
    """One end of a relationship."""

    name: str
    relation: str
    is_subject: bool


def with_edges(record: Record, memory: Memory) -> Record:
    targets = (target_node(pointer.target) for pointer in pointers_of(memory))
    nodes = {memory_node(memory.memory_id), *targets, *map(entity_node, entities_of(memory))}
    return replace(record, nodes=tuple(sorted(nodes)))


def pointers_of(memory: Memory) -> list[Pointer]:
    extensions, pointers = memory.extensions or {}, []
    if target := _text(extensions, "graph:target_memory_id"):
        edge_type = _text(extensions, "graph:edge_type")
        relation = _text(extensions, "graph:relation") or _relation(memory) or edge_type or _UNNAMED_RELATION
        pointers.append(Pointer(target, relation, edge_type))
    return pointers + [Pointer(source, "derived_from") for source in memory.derived_from or ()]


def entities_of(memory: Memory) -> dict[str, Entity]:
    """By plain name."""
    if memory.type != "relationship":
        return {}
    relation = _relation(memory) or _text(memory.extensions or {}, "graph:relation") or _UNNAMED_RELATION
    entities: dict[str, Entity] = {}
    for end in ("subject_entity", "object_entity"):
        if (name := _text(memory.content, end)) and (plain := plain_name(name)):
            entities.setdefault(plain, Entity(name, relation, is_subject=end == "subject_entity"))
    return entities


def entities_named(text: str, plain_names: Collection[str]) -> list[str]:
    """Those that stand whole on a line of the text."""
    lines = "|".join(f" {plain_name(line)} " for line in text.splitlines()) if plain_names else ""
    return [name for name in plain_names if f" {name} " in lines]


# Nodes are stored, so their spelling is part of the graph's format.
def memory_node(memory_id: str) -> str:
    return f"is:{memory_id}"


def target_node(memory_id: str) -> str:
    return f"to:{memory_id}"


def entity_node(plain: str) -> str:
    return f"of:{plain}"


def _relation(memory: Memory) -> str | None:
    return _text(memory.content, "relation") if memory.type == "relationship" else None


def _text(fields: Json, name: str) -> str | None:
    value = fields.get(name)
    return value if isinstance(value, str) and value else None
