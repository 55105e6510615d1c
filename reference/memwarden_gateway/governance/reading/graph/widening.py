"""Widens a search to the memories one or two hops from its best matches, and scores them."""

import asyncio
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....ledger.memories.catalog import Entry
from ...core.pacing import LIGHT_TEXT
from ..search_space import Match, Route, SearchSpace
from .hops import Place, Way, ways_from
from .walking import Walk

MOST_ORIGINS = 10
_HOPS = 2
_MOST_PER_WAY = 20
_ENOUGH_PER_HOP = 100
_DECAY = 0.5


class _Origin(NamedTuple):
    place: Place
    score: float
    route: tuple[Entry, ...]
    """Ends with this memory."""
    words: frozenset[str]
    """The query's words that the memories of the route hold."""
    came_through: str | None = None


async def matches_nearby(
    space: SearchSpace, best: Sequence[Match], own_scores: Mapping[str, float] | None
) -> list[Match]:
    """The memories that the graph scores higher than they do alone. Without `own_scores`, the backend's count."""
    walk = Walk(space)
    scores = {match.entry.memory_id: match.score for match in best}
    origins = [
        _Origin(place, scores[place.entry.memory_id], (place.entry,), await _words_held(space, place))
        for place in await walk.places([(match.entry, match.decision) for match in best])
    ]
    matches: dict[str, Match] = {}
    for _ in range(_HOPS):
        origins = await _hop(space, walk, own_scores, origins, matches)
    # Put first, so that the page finds that it cannot show them, and says so.
    unread = [Match(entry, best[0].score, decision, "graph") for entry, decision in walk.damaged.values()]
    return [*matches.values(), *unread]


async def _hop(
    space: SearchSpace,
    walk: Walk,
    own_scores: Mapping[str, float] | None,
    origins: Sequence[_Origin],
    matches: dict[str, Match],
) -> list[_Origin]:
    """Adds to `matches`, and returns where the next hop starts. Origins come best first."""
    by_id = {origin.place.entry.memory_id: origin for origin in origins if origin.place.is_raw}
    ways: dict[tuple[str, str], Way] = {}
    for origin in by_id.values():
        for way in ways_from(origin.place):
            if way.plain != origin.came_through:
                ways.setdefault(way.identity, way)
    reached: dict[str, _Origin] = {}
    async for way, hops in walk.hops(list(ways.values()), _MOST_PER_WAY):
        assert way.origin is not None
        origin = by_id[way.origin.entry.memory_id]
        # Shared out, so that a hub's many neighbours do not crowd out direct matches.
        share = origin.score * _DECAY / len(hops)
        for place, edge, backend_score in hops:
            key = place.entry.memory_id
            own = (backend_score if own_scores is None else own_scores.get(key, 0)) * space.criteria.weight_of(
                place.entry
            )
            words = await _words_held(space, place) if own else frozenset()
            # A neighbour that holds words which its route lacks answers the rest of the question.
            score = share if words <= origin.words else min(own + share, math.nextafter(origin.score, 0))
            if score > max(own, matches[key].score if key in matches else 0):
                matches[key] = Match(place.entry, score, place.decision, "graph", Route(origin.route, edge.entity))
            strength = min(max(own, score), origin.score)
            if place.is_raw and (key not in reached or strength > reached[key].score):
                route = (*origin.route, place.entry)
                reached[key] = _Origin(place, strength, route, origin.words | words, way.plain or None)
        if len(reached) >= _ENOUGH_PER_HOP:
            break
    # One that was itself an origin, and no weaker, has nothing more to pass on.
    onward = (new for key, new in reached.items() if key not in by_id or new.score > by_id[key].score)
    return sorted(onward, key=lambda origin: -origin.score)[:MOST_ORIGINS]


async def _words_held(space: SearchSpace, place: Place) -> frozenset[str]:
    matched_words, clauses = space.op.services.shelves.analyser.matched_words, space.criteria.clauses
    if len(place.text) <= LIGHT_TEXT:
        return frozenset(matched_words(clauses, place.text))
    return frozenset(await asyncio.to_thread(matched_words, clauses, place.text))
