"""The remember operation."""

from memwarden.protocol import Json, _review
from memwarden.protocol import _endpoints as endpoints

from ..views import review_of
from .agent import Agent
from .records import MILLISECOND, STORE, as_memory
from .requests import Remember


async def remember(agent: Agent, asked: Remember) -> Json:
    now = agent.now
    memory = as_memory(asked, agent.memories.subject, now)
    if asked.approval_required:
        review = await agent.memories.call(_review.SUBMIT, operation="write", payload={"memory": memory})
        review_id = review["review_id"]
    else:
        review_id = review_of(await agent.memories.call(endpoints.WRITE, memory=memory))
    return {
        "id": memory["memory_id"],
        "stored_at": now // MILLISECOND,
        "stores": [] if review_id else [STORE],
        "pending_approval": bool(review_id),
        "approval_url": approval_url(review_id),
    }


def approval_url(review_id: str | None) -> str | None:
    """Relative to the gateway, which cannot know the address that a reviewer's browser has for it."""
    return review_id and f"/console/review/show?id={review_id}"
