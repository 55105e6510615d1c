"""The forget operation: a delete or, if hard, a purge."""

from memwarden import MemoryNotFoundError, ScopeViolationError
from memwarden.protocol import Json, _tending
from memwarden.protocol import _endpoints as endpoints

from ..pages import in_parts
from .agent import Agent
from .outcomes import Outcomes
from .records import STORE
from .remembering import approval_url
from .requests import Forget
from .selecting import selection_of, sure_and_unsure

_NOT_YET_DELETED = ["active", "expired", "revoked"]
_MOST_NAMED = 100


async def forget(agent: Agent, asked: Forget) -> Json:
    states = [*_NOT_YET_DELETED, "deleted"] if asked.hard_delete else _NOT_YET_DELETED
    ids = list(dict.fromkeys(asked.ids))
    named = await agent.listed(**selection_of(agent.id), memory_ids=ids, states=states) if ids else []
    sure, unsure = sure_and_unsure(agent.id, asked.filter)
    matched = await agent.listed(**sure, states=states) if asked.filter else []
    hidden = await agent.listed(**unsure, states=states) if unsure else []
    unlisted = await _unlisted(agent, ids, states) if ids and asked.hard_delete else []
    targets = {view["memory"]["memory_id"]: view["memory"] for view in [*named, *matched]}

    endpoint, outcomes = endpoints.PURGE if asked.hard_delete else endpoints.DELETE, Outcomes()
    for memory_id, memory in targets.items():
        with outcomes.of(memory_id):
            await agent.acting_for(memory).call(endpoint, memory_id=memory_id, reason=asked.reason)
    for memory_id in unlisted:
        with outcomes.of(memory_id, unless=(MemoryNotFoundError, ScopeViolationError)):
            await agent.memories.call(endpoint, memory_id=memory_id, reason=asked.reason)
    withdrawn = []
    for view in hidden:
        if (memory_id := view["memory"]["memory_id"]) in targets:
            continue
        if asked.hard_delete and view["state"] in ("revoked", "deleted"):
            withdrawn.append(memory_id)
        else:
            outcomes.could_not_see(memory_id)
    await _purge_withdrawn(agent, withdrawn, sure, asked.reason, outcomes)

    problems = [*agent.failures, *_in_words(outcomes.left_alone)]
    return {
        "forgotten_ids": outcomes.done,
        "hard_delete": asked.hard_delete,
        "stores": [
            {"store": STORE, "count": len(outcomes.done), **({"error": "\n".join(problems)} if problems else {})}
        ],
        "pending_approval": bool(outcomes.reviews),
        "approval_url": approval_url(next(iter(outcomes.reviews), None)),
    }


def _in_words(left_alone: list[Json]) -> list[str]:
    lines = [f"{each['memory_id']}: {each['message']}" for each in left_alone[:_MOST_NAMED]]
    return [*lines, f"And {more:,} more."] if (more := len(left_alone) - len(lines)) else lines


async def _purge_withdrawn(
    agent: Agent, ids: list[str], selection: Json, reason: str | None, outcomes: Outcomes
) -> None:
    """Only the gateway can still test what a revoked or deleted memory held."""
    for part in in_parts(ids):
        some = agent.reach | selection | {"memory_ids": part}
        result = await agent.memories.call(_tending.PURGE_WITHDRAWN, selection=some, reason=reason or None)
        outcomes.done += result["memory_ids"]
        outcomes.left_alone += result["left_alone"]


async def _unlisted(agent: Agent, ids: list[str], states: list[str]) -> list[str]:
    """No list shows a write that awaits review, or a purge that a backend has yet to finish. A purge reaches both."""
    known = await agent.listed(memory_ids=ids, states=states, subject=None)
    known_ids = {view["memory"]["memory_id"] for view in known}
    return [memory_id for memory_id in ids if memory_id not in known_ids]
