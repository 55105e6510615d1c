"""The expire operation, over the memories that the agent wrote."""

from memwarden._requests import without_none
from memwarden.protocol import Json, _tending
from memwarden.protocol import _endpoints as endpoints

from ..pages import pages
from .agent import Agent
from .outcomes import Outcomes
from .records import FORMAT, METADATA, SCORE_FACTOR, STORE, score_factor_of
from .requests import Expire
from .selecting import days_before, sure_and_unsure

_DEMOTED = 0.25


async def expire(agent: Agent, asked: Expire) -> Json:
    policy, now, outcomes = asked.policy, agent.now, Outcomes()
    rule = without_none(
        is_pinned=False,
        until=days_before(now, policy.older_than_days),
        confidence_below=policy.confidence_below,
        not_recalled_after=days_before(now, policy.no_recall_in_days),
    )
    sure, unsure = sure_and_unsure(agent.id, without_none(type=policy.type))
    selection = sure | rule
    for view in await agent.listed(**unsure, **rule) if unsure else ():
        outcomes.could_not_see(view["memory"]["memory_id"])
    if asked.action == "forget":
        outcomes.done = await _expire_matching(agent, selection, outcomes)
    else:
        memories = [view["memory"] for view in await agent.listed(**selection)]
        if asked.action == "archive":
            # The mark must go on before the expiry, and must not go on a memory that then stays.
            due = {*await _expire_matching(agent, selection, outcomes, dry_run=True)}
            memories = [memory for memory in memories if memory["memory_id"] in due]
        for memory in memories:
            with outcomes.of(memory["memory_id"]):
                await (_demote if asked.action == "demote" else _archive)(agent, memory)
    answer = {"matched_count": len(outcomes.done), "action_taken": asked.action, "stores": [STORE]}
    return answer | outcomes.shortfall(agent.failures)


async def _expire_matching(agent: Agent, selection: Json, outcomes: Outcomes, *, dry_run: bool = False) -> list[str]:
    ids: list[str] = []
    async for page in pages(
        agent.memories, _tending.EXPIRE_MATCHING, selection=agent.reach | selection, dry_run=dry_run
    ):
        ids += page["memory_ids"]
        outcomes.left_alone += page["left_alone"]
    return ids


async def _demote(agent: Agent, memory: Json) -> None:
    if score_factor_of(memory) > _DEMOTED:
        await _extend(agent, memory, {SCORE_FACTOR: _DEMOTED})


async def _archive(agent: Agent, memory: Json) -> None:
    await _extend(agent, memory, {METADATA: {"archived": True}})
    await agent.acting_for(memory).call(endpoints.EXPIRE, memory_id=memory["memory_id"], reason="archived")


async def _extend(agent: Agent, memory: Json, extensions: Json) -> None:
    patch = {"extensions": FORMAT | extensions}
    await agent.acting_for(memory).call(endpoints.UPDATE, memory_id=memory["memory_id"], patch=patch)
