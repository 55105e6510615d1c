"""Takes hops through the backend's graph. Each memory on the way is judged as a direct match would be."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from memwarden.protocol import AccessDecision, Memory
from memwarden_adapters import Anchor, Hit

from ....ledger.memories.catalog import Entry
from ...core.pacing import LIGHT_TEXT
from ...core.views import present
from ..search_space import SearchSpace
from .hops import Edge, Place, Way

_LOADED_AT_ONCE = 32


class Hop(NamedTuple):
    place: Place
    edge: Edge
    own_score: float
    """How well the memory matches the query by its own words."""


class Walk:
    def __init__(self, space: SearchSpace, follows: Callable[[Edge], bool] = lambda _: True) -> None:
        self._space = space
        self._op = space.op
        self._follows = follows
        self._places: dict[str, Place | None] = {}
        self._bytes_left = space.op.services.settings.max_body_bytes
        self.is_cut_short = False
        self.damaged: dict[str, tuple[Entry, AccessDecision]] = {}
        """What the walk met and could not read."""

    async def places(self, admitted: Sequence[tuple[Entry, AccessDecision]]) -> list[Place]:
        """Leaves out the damaged."""
        if unread := [pair for pair in admitted if pair[0].memory_id not in self._places]:
            memories = await self._op.load_intact([entry for entry, _ in unread])
            if sum(entry.size for entry, _ in unread) <= LIGHT_TEXT:
                self._note(unread, memories)
            else:
                await asyncio.to_thread(self._note, unread, memories)
        return [place for entry, _ in admitted if (place := self._places[entry.memory_id])]

    async def hops(
        self, ways: Sequence[Way], most: int, visited: Collection[str] = ()
    ) -> AsyncIterator[tuple[Way, list[Hop]]]:
        """Up to `most` hops for each way that has any. What the caller may not see takes up none of them."""
        anchors = [way.anchor for way in ways]
        first_depth = most + 1
        found = await self._linked(anchors, first_depth) if anchors else {}
        for way, anchor in zip(ways, anchors, strict=True):
            hits, depth = found.get(anchor, ()), first_depth
            hops: list[Hop] = []
            tried = {way.origin.entry.memory_id} if way.origin else set()
            while hits:
                untried = {key: hit for hit in hits if (key := hit.memory_id) not in tried and key not in visited}
                tried.update(untried)
                hops += await self._confirm(way, list(untried.values()), most - len(hops))
                if len(hops) == most or len(hits) < depth or self.is_cut_short:
                    break
                depth *= 4
                hits = (await self._linked([anchor], depth)).get(anchor, ())
            if hops:
                yield way, hops
            if self.is_cut_short:
                return

    async def _linked(self, anchors: Sequence[Anchor], limit: int) -> Mapping[Anchor, Sequence[Hit]]:
        space = self._space
        return await self._op.services.router.linked(anchors, space.request(limit), space.criteria.deadline_seconds)

    async def _confirm(self, way: Way, hits: Sequence[Hit], most: int) -> list[Hop]:
        """A hit on an old version does no harm, since the edge is looked for in the current one."""
        hops: list[Hop] = []
        for start in range(0, len(hits), _LOADED_AT_ONCE):
            scores = {hit.memory_id: hit.score for hit in hits[start : start + _LOADED_AT_ONCE]}
            entries = await self._op.entries(scores)
            admitted = [
                (entry, decision)
                for key in scores
                if (entry := entries.get(key))
                and (decision := self._space.admit(entry))
                and (decision.return_mode == "raw" or not way.plain)
            ]
            if admitted and self._bytes_left <= 0:
                self.is_cut_short = True
                break
            for place in await self.places(admitted):
                if edge := next(filter(self._follows, way.edges_to(place)), None):
                    hops.append(Hop(place, edge, scores[place.entry.memory_id]))
            if len(hops) >= most:
                break
        return hops[:most]

    def _note(self, admitted: Sequence[tuple[Entry, AccessDecision]], memories: Mapping[str, Memory]) -> None:
        op, adapter = self._op, self._op.services.router.serving
        for entry, decision in admitted:
            place = None
            if memory := memories.get(entry.memory_id):
                view = present(memory, entry, decision, op.now, adapter, if_expired=True, if_withdrawn=False)
                place = Place.of(entry, decision, memory, view)
            elif decision.return_mode == "raw":
                # To name a redacted one would give away the edge that led to it.
                self.damaged[entry.memory_id] = entry, decision
            self._places[entry.memory_id] = place
            self._bytes_left -= entry.size
