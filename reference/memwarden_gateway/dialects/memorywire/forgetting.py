"""The forget operation: a delete or, if hard, a purge."""

from memwarden import MemoryNotFoundError, ScopeViolationError
from memwarden.protocol import Json
from memwarden.protocol import _endpoints as endpoints

from .agent import Agent
from .outcomes import Outcomes
from .records import STORE
from .remembering import approval_url
from .requests import Forget
from .selecting import needs_content, record_part, selection_of

_NOT_YET_DELETED = ["active", "expired", "revoked"]
_IS_RAW = {"path": ["return_mode"], "operator": "eq", "value": "raw"}
_MOST_NAMED = 100


async def forget(agent: Agent, asked: Forget) -> Json:
    states = [*_NOT_YET_DELETED, "deleted"] if asked.hard_delete else _NOT_YET_DELETED
    ids = list(dict.fromkeys(filter(None, asked.ids)))
    named = await agent.listed(**selection_of(agent.id), memory_ids=ids, states=states) if ids else []
    matched, hidden = await _filtered(agent, asked.filter, states) if asked.filter else ([], [])
    unlisted = await _unlisted(agent, ids, states) if ids and asked.hard_delete else []
    targets = {view["memory"]["memory_id"]: view["memory"] for view in [*named, *matched]}

    endpoint, outcomes = endpoints.PURGE if asked.hard_delete else endpoints.DELETE, Outcomes()
    for memory_id, memory in targets.items():
        with outcomes.of(memory_id):
            await agent.acting_for(memory).call(endpoint, memory_id=memory_id, reason=asked.reason)
    for memory_id in unlisted:
        with outcomes.of(memory_id, unless=(MemoryNotFoundError, ScopeViolationError)):
            await agent.memories.call(endpoint, memory_id=memory_id, reason=asked.reason)

    problems = [*agent.failures, *(f"{each['memory_id']}: {each['message']}" for each in outcomes.left_alone)]
    if untested := [memory_id for memory_id in hidden if memory_id not in targets]:
        some = ", ".join(untested[:_MOST_NAMED])
        problems.append(f"The filter cannot see {len(untested)} deleted or redacted memories. Name them in ids: {some}")
    return {
        "forgotten_ids": outcomes.done,
        "hard_delete": asked.hard_delete,
        "stores": [
            {"store": STORE, "count": len(outcomes.done), **({"error": "\n".join(problems)} if problems else {})}
        ],
        "pending_approval": bool(outcomes.reviews),
        "approval_url": approval_url(next(iter(outcomes.reviews), None)),
    }


async def _filtered(agent: Agent, equalities: Json, states: list[str]) -> tuple[list[Json], list[str]]:
    """The agent's own memories that match, and the ids of those that might but are shown only in part."""
    selection = selection_of(agent.id, equalities=equalities)
    if not needs_content(equalities):
        return await agent.listed(**selection, creator=agent.id, states=states), []
    selection["where"].append(_IS_RAW)
    labels = record_part(equalities)
    if labels.get("type") == "emotional":
        labels["type"] = "episodic"
    hidden = selection_of(agent.id, equalities=labels)
    hidden["where"].append({**_IS_RAW, "operator": "ne"})
    matched = await agent.listed(**selection, creator=agent.id, states=states)
    return matched, [
        view["memory"]["memory_id"] for view in await agent.listed(**hidden, creator=agent.id, states=states)
    ]


async def _unlisted(agent: Agent, ids: list[str], states: list[str]) -> list[str]:
    """No list shows a write that awaits review, or a purge that a backend has yet to finish. A purge reaches both."""
    known = await agent.listed(memory_ids=ids, states=states, subject=None)
    known_ids = {view["memory"]["memory_id"] for view in known}
    return [memory_id for memory_id in ids if memory_id not in known_ids]
