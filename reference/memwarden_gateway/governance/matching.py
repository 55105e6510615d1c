"""Gets a search's matches from the backend, and believes only those that the catalog confirms."""

from collections.abc import Callable

from ..ledger import catalog
from ..ledger.catalog import Entry
from .criteria import Criteria
from .graph_search import MOST_ORIGINS, matches_nearby
from .operation import Operation
from .search_space import Match, SearchSpace, admit

_RACE_RETRIES = 2


async def find_matches(op: Operation, criteria: Criteria, skipped: int, skip: Callable[[Entry], bool]) -> list[Match]:
    """Returns one more than the limit if there are more, best first. About `skipped` hits are known to be skipped."""
    if criteria.intent_type == "direct_lookup":
        named = await op.read(lambda session: catalog.get(session, op.tenant, criteria.text))
        if named and not skip(named) and (decision := admit(op, criteria, named)):
            return [Match(named, 1.0, decision, "direct_lookup")]

    space, wanted = await SearchSpace.of(op, criteria), criteria.limit + 1
    if not op.services.router.description.has_graph:
        return await _direct_matches(space, wanted, skipped, skip)
    # Every page walks from the same best matches, whether or not they have been shown.
    best = await _direct_matches(space, max(wanted, MOST_ORIGINS), 0, lambda _: False)
    direct = await _direct_matches(space, wanted, skipped, skip) if any(skip(match.entry) for match in best) else best
    nearby = [match for match in await matches_nearby(space, best[:MOST_ORIGINS]) if not skip(match.entry)]
    merged = {match.entry.memory_id: match for match in direct + nearby}
    return sorted(merged.values(), key=lambda match: -match.score)[:wanted]


async def _direct_matches(space: SearchSpace, wanted: int, skipped: int, skip: Callable[[Entry], bool]) -> list[Match]:
    op, criteria, router = space.op, space.criteria, space.op.services.router
    depth, race_retries = wanted + skipped, _RACE_RETRIES
    while True:
        hits = await router.search(space.request(depth), criteria.deadline_seconds)
        entries = await op.entries([hit.memory_id for hit in hits])
        current = {
            hit.memory_id: (entry, hit.score)
            for hit in hits
            if (entry := entries.get(hit.memory_id))
            and entry.handle == hit.handle
            and entry.partition in space.partitions
        }
        # A hit on another version means that the memory was changing. Its new version may match too.
        if race_retries and any(e.backend == router.serving for key, e in entries.items() if key not in current):
            race_retries -= 1
            continue
        judged = (
            Match(entry, score * criteria.weight_of(entry), decision, router.description.retrieval_mode)
            for entry, score in current.values()
            if not skip(entry) and (decision := admit(op, criteria, entry))
        )
        matches = sorted(judged, key=lambda match: -match.score)[:wanted]
        if len(hits) < depth:
            return matches
        if len(matches) == wanted and matches[-1].score >= hits[-1].score * criteria.greatest_weight:
            return matches
        depth *= 4
