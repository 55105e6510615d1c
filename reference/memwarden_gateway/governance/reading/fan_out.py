"""A search over a router: the gateway ranks some members' memories, the others search, and the results are fused.

Each member's hits are confirmed and judged first, so what the caller may not see moves nobody's rank.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from memwarden import BackendError
from memwarden.protocol import RetrievalMode
from memwarden_adapters import Hit
from memwarden_adapters.routing.adapter import RouterAdapter
from memwarden_adapters.routing.copies import Unreachable
from memwarden_adapters.routing.fusion import Placings, placings
from memwarden_adapters.routing.handles import split

from ...ledger.memories.catalog import Entry
from ...ledger.work import placements
from ..core.operation import Operation
from .criteria import Criteria
from .ranking.ranked import Ranking, Scored
from .search_space import Match, SearchSpace

# Mirrors must look past a short page to find that they agree.
_LEAST_DEPTH = 20
_RACE_RETRIES = 2


class FanOut:
    def __init__(self, op: Operation, criteria: Criteria, routing: RouterAdapter) -> None:
        self.ranking: Ranking | None = None
        self._op = op
        self._criteria = criteria
        self._routing = routing
        self._seconds = min(criteria.deadline_seconds, routing.search_seconds)
        self._failed: dict[str, BackendError] = {}
        self._partial: dict[str, list[BackendError]] = {}
        self._unreadable: set[str] = set()

    @property
    def failures(self) -> list[BackendError]:
        return [*self._failed.values(), *(failure for some in self._partial.values() for failure in some)]

    def leave_out(self, error: Unreachable) -> None:
        """Goes on without what could not be read."""
        self._failed = {**error.failures, **self._failed}
        self._unreadable |= error.handles
        if self._failed.keys() >= self._routing.members.keys():
            raise error

    async def matches(
        self, space: SearchSpace, wanted: int, skipped: int, skip: Callable[[Entry], bool]
    ) -> list[Match]:
        routing, op = self._routing, self._op
        # A query is not sent to a backend that has nothing of the caller's.
        holding = partial(placements.holding_any, tenant=op.tenant, partitions=space.partitions)
        asked = await op.read(partial(holding, members=routing.searching), heavy=True) if routing.searching else []
        asked = [name for name in asked if name not in self._failed]

        def is_enough(found: Mapping[str, Match]) -> bool:
            return sum(not skip(match.entry) for match in found.values()) >= wanted

        depth = max(wanted + skipped, _LEAST_DEPTH)
        ranked, *searched = await asyncio.gather(
            self._ranked(space, depth, is_enough), *(self._searched(name, space, depth, is_enough) for name in asked)
        )
        found = {name: each for name, each in zip(asked, searched, strict=True) if each is not None}
        rankings = {
            name: routing.placed(name, [(key, match.score) for key, match in each.items()])
            for name, each in found.items()
        }
        if ranked is not None:
            rankings |= self._shared_out(ranked)
            found |= dict.fromkeys(routing.unsearching, ranked)
        if self._failed and not rankings:
            raise max(self._failed.values(), key=lambda error: bool(error.details["retryable"]))
        entries = {key: match.entry for each in found.values() for key, match in each.items()}
        fused = routing.fused(rankings)
        unseen = [(key, placing) for key, placing in fused.items() if not skip(entries[key])][:wanted]
        return [_rescored(found[each.member][key], each.score, each.member) for key, each in unseen]

    def _shared_out(self, ranked: Mapping[str, Match]) -> dict[str, Placings]:
        """The gateway ranks its members' memories together, and each keeps its place in that one ranking."""
        together = placings(((key, match.score, "") for key, match in ranked.items()), is_normalized=True)
        holders = {key: split(match.entry.handle) for key, match in ranked.items()}
        return {
            name: {key: placing._replace(member=name) for key, placing in together.items() if name in holders[key]}
            for name in self._routing.unsearching
        }

    async def _ranked(
        self, space: SearchSpace, depth: int, is_enough: Callable[[Mapping[str, Match]], bool]
    ) -> dict[str, Match] | None:
        if self._failed.keys() >= set(self._routing.unsearching):
            return None
        if self.ranking is None:
            criteria = replace(self._criteria, deadline_seconds=self._seconds)
            try:
                self.ranking = await Ranking.of(self._op, criteria, space.partitions)
            except BackendError as error:
                if error.details["backend"] != self._op.services.router.serving:
                    raise
                for name in self._routing.unsearching:
                    self._failed[name] = BackendError(error.message, {**error.details, "backend": name})
                return None
        while True:
            best = self.ranking.best(depth)
            found = self._judged(space, best, "hybrid" if self.ranking.used_meaning else "lexical")
            if len(best) < depth or is_enough(found):
                return found
            depth *= 4

    async def _searched(
        self, name: str, space: SearchSpace, depth: int, is_enough: Callable[[Mapping[str, Match]], bool]
    ) -> dict[str, Match] | None:
        """A member that fails while it is asked for more keeps the hits that it gave."""
        clock, found, retries = asyncio.get_running_loop().time, None, _RACE_RETRIES
        deadline = clock() + self._seconds
        while True:
            answers, failures = await self._routing.ask([name], request := space.request(depth), deadline - clock())
            if failures:
                self._failed |= failures
                return found
            self._partial[name] = request.failures
            current, is_changing = await self._confirmed(name, answers[name])
            found = self._judged(space, current, self._routing.members[name].description.retrieval_mode)
            if is_changing and retries:
                retries -= 1
            elif len(answers[name]) < depth or is_enough(found):
                return found
            else:
                depth *= 4

    async def _confirmed(self, name: str, hits: Sequence[Hit]) -> tuple[list[Scored], bool]:
        """Also says if a hit was on another version. The memory was then changing, and its new version may match."""
        entries = await self._op.entries([hit.memory_id for hit in hits])
        copies = {key: own for key, entry in entries.items() if (own := split(entry.handle).get(name))}
        current = {
            hit.memory_id: Scored(entries[hit.memory_id], hit.score, {}, None)
            for hit in hits
            if copies.get(hit.memory_id) == hit.handle
        }
        return list(current.values()), len(current) < len(copies)

    def _judged(self, space: SearchSpace, hits: Iterable[Scored], mode: RetrievalMode) -> dict[str, Match]:
        weight_of = self._criteria.weight_of
        return {
            entry.memory_id: Match(entry, score * weight_of(entry), decision, mode, None, parts, tokens)
            for entry, score, parts, tokens in hits
            if not self._is_unreadable(entry) and (decision := space.admit(entry))
        }

    def _is_unreadable(self, entry: Entry) -> bool:
        # Once one read has failed, the other memories that only failed members hold are not tried page by page.
        return bool(self._unreadable) and (
            entry.handle in self._unreadable or self._failed.keys() >= split(entry.handle).keys()
        )


def _rescored(match: Match, score: float, member: str) -> Match:
    whole = sum(match.parts.values())
    parts = {name: share * score / whole for name, share in match.parts.items()} if whole else {}
    return match._replace(score=score, parts=parts, member=member)
