"""Turns sightings into nodes, clusters and edges. It is given no text or vector of a redacted memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from memwarden.protocol import Json
from memwarden.protocol._oversight import MapNode
from memwarden_adapters.text.analysis import Analyser

from ...content.edges import entities_of, pointers_of
from ..overview.survey import Sighting
from .clustering import UNRELATED, between, topics
from .likeness import Matrix, likeness, nearest, telling_words, words_of
from .placing import centres, radius_of, within_disc

_SIMILARITY_EDGES = 3
_MOST_DECLARED_EDGES = 10_000


def chart(
    sightings: Sequence[Sighting],
    vectors: Mapping[str, Matrix],
    links: Iterable[tuple[str, str]],
    analyser: Analyser,
    now: int,
) -> Json:
    """The fields of a `MemoryMap`, but for `is_partial`."""
    readable = [each for each in sightings if each.memory]
    ordered = readable + [each for each in sightings if not each.memory]
    place_of = {each.entry.memory_id: place for place, each in enumerate(ordered)}
    words = [words_of(each, analyser) for each in readable]
    alike = likeness(words, {place_of[memory_id]: vector for memory_id, vector in vectors.items()})
    topic_of = topics(nearest(alike), alike)
    topic_count = int(topic_of.max(initial=UNRELATED)) + 1
    groups = [("topic", (topic_of == topic).nonzero()[0]) for topic in range(topic_count)]
    groups += [("unrelated", (topic_of == UNRELATED).nonzero()[0]), ("redacted", np.arange(len(words), len(ordered)))]
    groups = [(kind, members) for kind, members in groups if members.size]

    ties = np.zeros((len(groups), len(groups)), np.float32)
    if topic_count:
        numbered = np.where(topic_of == UNRELATED, topic_count, topic_of)
        ties[:topic_count, :topic_count] = between(alike, numbered)[:topic_count, :topic_count]
    middles = centres([members.size for _, members in groups], ties).tolist() if groups else []
    everywhere = Counter(term for held in words for term in held)
    nodes: dict[int, MapNode] = {}
    clusters = []
    for number, ((kind, members), middle) in enumerate(zip(groups, middles, strict=True)):
        inside = alike[np.ix_(members, members)] if kind == "topic" else np.zeros((members.size,) * 2, np.float32)
        for place, point in zip(members.tolist(), (middle + within_disc(inside)).tolist(), strict=True):
            nodes[place] = MapNode(**ordered[place].sketch(now), **_at(point), cluster=number)
        terms = telling_words((words[place] for place in members), everywhere) if kind == "topic" else []
        clusters.append({"kind": kind, "terms": terms, "radius": round(radius_of(members.size), 2), **_at(middle)})

    declared = [(place_of[source], place_of.get(target), "lineage") for source, target in links]
    declared += _relationships(readable, place_of)
    kinds = {(source, target): kind for source, target, kind in reversed(declared[:_MOST_DECLARED_EDGES])}
    for source, target in np.argwhere(np.triu(nearest(alike, _SIMILARITY_EDGES))).tolist():
        if (target, source) not in kinds:
            kinds.setdefault((source, target), "similarity")
    return {
        "nodes": [nodes[place] for place in range(len(ordered))],
        "edges": [{"source": a, "target": b, "kind": kind} for (a, b), kind in kinds.items() if b not in (None, a)],
        "clusters": clusters,
        "basis": "embeddings" if vectors else "terms",
    }


def _relationships(readable: Sequence[Sighting], place_of: Mapping[str, int]) -> Iterator[tuple[int, int | None, str]]:
    """Those that name one entity are joined in a line, since joining every pair would bury the map."""
    naming = defaultdict(list)
    for place, each in enumerate(readable):
        assert each.memory
        for pointer in pointers_of(each.memory):
            if pointer.relation != "derived_from":
                yield place, place_of.get(pointer.target), "relationship"
        for name in entities_of(each.memory):
            naming[name].append(place)
    for places in naming.values():
        for source, target in pairwise(places):
            yield source, target, "relationship"


def _at(point: complex) -> Json:
    return {"x": round(point.real, 2), "y": round(point.imag, 2)}
