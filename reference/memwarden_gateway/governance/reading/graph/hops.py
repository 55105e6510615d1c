"""The ways out of a memory, and whether another memory really lies that way.

Both are read from the views that the caller may see, never from what is stored. So what policy hides joins nothing.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

from memwarden.protocol import AccessDecision, Memory, View
from memwarden_adapters import Anchor
from memwarden_adapters.text.names import plain_name, plain_words
from memwarden_adapters.text.stopwords import STOP_WORDS

from ....ledger.memories.catalog import Entry
from ...content.edges import Entity, Pointer, entities_of, entity_node, memory_node, pointers_of, target_node
from ...content.texts import searchable_text

# A text leads to the entities that it names within so many words of its start, in so many words each.
_OPENING_WORDS = 100
_LONGEST_NAME = 4
_LINE_BREAK = "|"


class Place(NamedTuple):
    """A memory as far as the caller can see it."""

    entry: Entry
    decision: AccessDecision
    memory: Memory
    """As stored, only to be handed to `Operation.show`."""
    is_raw: bool
    pointers: dict[str, list[Pointer]]
    entities: dict[str, Entity]
    text: str
    plain_text: str

    @classmethod
    def of(cls, entry: Entry, decision: AccessDecision, memory: Memory, view: View) -> Self:
        is_raw = view.return_mode == "raw"
        pointers: dict[str, list[Pointer]] = {}
        for pointer in pointers_of(view.memory):
            pointers.setdefault(pointer.target, []).append(pointer)
        entities, text = (entities_of(view.memory), searchable_text(view.memory.content)) if is_raw else ({}, "")
        plain_text = f" {_LINE_BREAK} ".join(" ".join(plain_words(line)) for line in text.splitlines())
        return cls(entry, decision, memory, is_raw, pointers, entities, text, f" {plain_text} ")


class Edge(NamedTuple):
    relation: str
    direction: Literal["outgoing", "incoming"]
    """Seen from the entity, or for a link from the memory that the hop leaves."""
    entity: str | None = None
    edge_type: str | None = None


class Way(NamedTuple):
    origin: Place | None
    plain: str = ""
    """The plain name of the entity to pass through. Without one, the way is the origin's links."""
    name: str = ""
    """The entity as spelled, if the way leads also to memories that merely name it."""

    @property
    def anchor(self) -> Anchor:
        if self.plain:
            return Anchor(nodes=(entity_node(self.plain),), name=self.name)
        assert self.origin is not None
        return Anchor(nodes=(target_node(self.origin.entry.memory_id), *map(memory_node, self.origin.pointers)))

    @property
    def identity(self) -> tuple[str, str]:
        """Equal for ways that lead to the same memories."""
        if self.plain or self.origin is None:
            return "named" if self.name else "entity", self.plain
        return "links", self.origin.entry.memory_id

    def edges_to(self, place: Place) -> Iterator[Edge]:
        if entity := place.entities.get(self.plain):
            yield Edge(entity.relation, "outgoing" if entity.is_subject else "incoming", entity.name)
        elif self.name and f" {self.plain} " in place.plain_text:
            yield Edge("mentions", "incoming", self.name)
        elif self.origin and not self.plain:
            for pointer in self.origin.pointers.get(place.entry.memory_id, ()):
                yield Edge(pointer.relation, "outgoing", edge_type=pointer.edge_type)
            for pointer in place.pointers.get(self.origin.entry.memory_id, ()):
                yield Edge(pointer.relation, "incoming", edge_type=pointer.edge_type)


def way_from_entity(name: str) -> list[Way]:
    return [Way(None, plain, name)] if (plain := plain_name(name)) else []


def ways_from(place: Place) -> list[Way]:
    declared = [Way(place, plain, entity.name) for plain, entity in place.entities.items()]
    return [Way(place), *declared, *(Way(place, plain) for plain in _names_in(place) if plain not in place.entities)]


def _names_in(place: Place) -> dict[str, None]:
    """Every short run of words, since only the backend knows which of them name an entity."""
    words = place.plain_text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]
    runs = (words[start : start + size] for start in range(len(words)) for size in range(1, _LONGEST_NAME + 1))
    return dict.fromkeys(" ".join(run) for run in runs if _LINE_BREAK not in run and not STOP_WORDS.issuperset(run))
