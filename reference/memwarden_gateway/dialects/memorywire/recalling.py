"""The recall operation. The gateway is one store, so fusion has one ranked list to work on."""

import time

from memwarden import BackendError
from memwarden.protocol import Json

from .agent import Agent
from .graph import distances
from .records import STORE, as_hit, score_factor_of
from .requests import Recall
from .selecting import days_before, selection_of

_RRF_CONSTANT = 60
_BOOST = 0.1
_CANDIDATES_PER_HIT = 4
# Every pair of these is compared, and each may come to support every other.
_MOST_BOOSTED = 200


async def recall(agent: Agent, asked: Recall) -> Json:
    started = time.monotonic()
    may_be_lifted = min(_CANDIDATES_PER_HIT * asked.k, _MOST_BOOSTED) if asked.hops and asked.boost else 0
    scored = await _best(agent, asked, max(asked.k, may_be_lifted))
    hits = [as_hit(view, score) for score, view in scored]
    if asked.hops:
        near = await distances(agent, [view for _, view in scored[:_MOST_BOOSTED]], asked.hops)
        for hit in hits:
            neighbors = near.get(hit["id"], {})
            if not asked.boost:
                hit["neighbors"] = neighbors
            elif neighbors:
                hit["supporting"] = list(neighbors)
                for distance in neighbors.values():
                    hit["score"] *= 1 + _BOOST / (1 + distance)
    if agent.failures:
        # The reply is a closed object, so only a hit can say that it is partial.
        if not hits:
            raise BackendError(agent.failures[0], {"backend": STORE, "reason": "partial_failure", "retryable": True})
        hits = [{**hit, "partial": agent.failures} for hit in hits]
    return {
        "results": sorted(hits, key=lambda hit: -hit["score"])[: asked.k],
        "fusion_used": asked.fusion,
        "stores_queried": [STORE],
        "latency_ms": round((time.monotonic() - started) * 1000),
    }


async def _best(agent: Agent, asked: Recall, wanted: int) -> list[tuple[float, Json]]:
    """Reads on for as long as a later result could outscore a demoted one."""
    selection = selection_of(agent.id, asked.types, asked.filter)
    since = days_before(agent.now, asked.fresher_than_days)
    scored: list[tuple[float, Json]] = []
    rank, score = 0, 0.0
    async for page in agent.pages(**selection, query=asked.query, since=since, limit=wanted):
        for view in page["results"]:
            score = 1 / (_RRF_CONSTANT + rank) if asked.fusion == "rrf" else view["score"]
            scored.append((score * score_factor_of(view["memory"]), view))
            rank += 1
        scored = sorted(scored, key=lambda pair: -pair[0])[:wanted]
        if len(scored) == wanted and scored[-1][0] >= score:
            break
    return scored
