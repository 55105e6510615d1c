"""Gets a search's matches from the gateway's ranking or the backend's, and believes only what the catalog confirms."""

from collections.abc import Callable
from typing import TypeAlias

from memwarden import BackendError
from memwarden.protocol import AccessDecision, RetrievalMode, ScoreKind
from memwarden_adapters import Description
from memwarden_adapters.routing.copies import Unreachable

from ...ledger.audit import audit_log
from ...ledger.commits import Stale
from ...ledger.memories import catalog
from ...ledger.memories.catalog import Entry
from ...ledger.memories.shelved import Stamp
from ..core.operation import Operation
from .criteria import Criteria
from .fan_out import FanOut
from .graph.widening import MOST_ORIGINS, matches_nearby
from .ranking.ranked import Ranking, Scored
from .search_space import Match, SearchSpace, admit

# Confirmed hits, and the most that any further one can score, if there may be any.
_Hits: TypeAlias = tuple[list[Scored], float | None]

_RACE_RETRIES = 2
_MOST_UNRANKED_NAMED = 20


def score_kind_of(backend: Description) -> ScoreKind:
    return backend.score_kind if backend.has_search else "normalized"


class Finder:
    def __init__(self, op: Operation, criteria: Criteria) -> None:
        self._op = op
        self._criteria = criteria
        self._backend = op.services.router.description
        self._ranking: Ranking | None = None
        self._backend_failures: list[BackendError] = []
        self._is_named = False
        routing = op.services.router.routing
        self._fan_out = FanOut(op, criteria, routing) if routing else None

    @property
    def failures(self) -> list[BackendError]:
        """What made the matches partial."""
        ranking = self._own_ranking
        failures = self._fan_out.failures if self._fan_out else self._backend_failures
        return failures + ([ranking.failure] if ranking and ranking.failure else [])

    @property
    def _own_ranking(self) -> Ranking | None:
        return self._fan_out.ranking if self._fan_out else self._ranking

    def leave_out(self, error: Unreachable) -> None:
        """From now on, finds nothing that could not be read from a router's members."""
        assert self._fan_out is not None
        if self._is_named:
            raise error
        self._fan_out.leave_out(error)

    @property
    def stamps(self) -> dict[str, Stamp] | None:
        """Those of the searched partitions, if the gateway ranked them."""
        return self._ranking.stamps if self._ranking else None

    async def horizon(self) -> int:
        """A sequence number that comes after every match, and before whatever is written from now on."""
        if self._ranking:
            return max((stamp.last_change for stamp in self._ranking.stamps.values()), default=0)
        return (await self._op.read(lambda session: audit_log.head(session, self._op.tenant)))[0]

    async def matches(self, skipped: int, skip: Callable[[Entry], bool]) -> list[Match]:
        """One more than the limit if there are more, best first. About `skipped` hits are known to be skipped."""
        op, criteria = self._op, self._criteria
        if criteria.intent_type == "direct_lookup":
            named = await op.read(lambda session: catalog.get(session, op.tenant, criteria.text))
            if named and not skip(named) and (decision := admit(op, criteria, named)):
                self._is_named = True
                return [Match(named, 1.0, decision, "direct_lookup")]

        space, wanted = await SearchSpace.of(op, criteria), criteria.limit + 1
        if self._fan_out:
            return await self._fan_out.matches(space, wanted, skipped, skip)
        if not self._backend.has_graph:
            return await self._direct(space, wanted, skipped, skip)
        # Every page walks from the same best matches, whether or not they have been shown.
        direct = best = await self._direct(space, max(wanted, MOST_ORIGINS), 0, lambda _: False)
        if any(skip(match.entry) for match in best):
            direct = await self._direct(space, wanted, skipped, skip)
        own_scores = self._ranking.score_by_id if self._ranking else None
        nearby = [m for m in await matches_nearby(space, best[:MOST_ORIGINS], own_scores) if not skip(m.entry)]
        merged = {match.entry.memory_id: match for match in direct + nearby}
        return sorted(merged.values(), key=lambda match: -match.score)[:wanted]

    async def unranked(self) -> list[Entry]:
        """Some of the memories that might have matched, had their content been readable."""
        if not ((ranking := self._own_ranking) and ranking.unread):
            return []
        entries = (await self._op.entries(ranking.unread)).values()
        admitted = [entry for entry in entries if admit(self._op, self._criteria, entry)][:_MOST_UNRANKED_NAMED]
        try:
            if await self._op.load_intact(admitted):
                # It was being replaced, not damaged.
                raise Stale
        except Unreachable as error:
            self.leave_out(error)
            return []
        return admitted

    async def _direct(
        self, space: SearchSpace, wanted: int, skipped: int, skip: Callable[[Entry], bool]
    ) -> list[Match]:
        depth = wanted + skipped
        while True:
            hits, next_score = await (self._asked if self._backend.has_search else self._ranked)(space, depth)
            judged = (
                self._match(hit, decision)
                for hit in hits
                if not skip(hit.entry) and (decision := space.admit(hit.entry))
            )
            matches = sorted(judged, key=lambda match: -match.score)[:wanted]
            if next_score is None or (len(matches) == wanted and matches[-1].score >= next_score):
                return matches
            depth *= 4

    async def _ranked(self, space: SearchSpace, depth: int) -> _Hits:
        self._ranking = self._ranking or await Ranking.of(self._op, self._criteria, space.partitions)
        best = self._ranking.best(depth)
        return best, best[-1].score if len(best) == depth else None

    async def _asked(self, space: SearchSpace, depth: int) -> _Hits:
        router = self._op.services.router
        for _ in range(1 + _RACE_RETRIES):
            hits = await router.search(request := space.request(depth), self._criteria.deadline_seconds)
            self._backend_failures = request.failures
            entries = await self._op.entries([hit.memory_id for hit in hits])
            current = {
                hit.memory_id: Scored(entry, hit.score, {}, None)
                for hit in hits
                if (entry := entries.get(hit.memory_id))
                and entry.handle == hit.handle
                and entry.partition in space.partitions
            }
            # A hit on another version means that the memory was changing. Its new version may match too.
            if not any(entry.backend == router.serving for key, entry in entries.items() if key not in current):
                break
        return list(current.values()), hits[-1].score if len(hits) >= depth else None

    def _match(self, hit: Scored, decision: AccessDecision) -> Match:
        mode: RetrievalMode = "hybrid" if self._ranking and self._ranking.used_meaning else self._backend.retrieval_mode
        weight = self._criteria.weight_of(hit.entry)
        parts = hit.parts if weight == 1 else {name: share * weight for name, share in hit.parts.items()}
        return Match(hit.entry, hit.score * weight, decision, mode, None, parts, hit.tokens)
