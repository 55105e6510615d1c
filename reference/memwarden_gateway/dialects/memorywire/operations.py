"""Reads a request, and runs its operation. The routes and the tools both come through here."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError

from memwarden.protocol import Json

from ...calling.memories import Memories
from ...contract.problems import first_problem, invalid
from . import requests
from .agent import Agent
from .expiring import expire
from .forgetting import forget
from .merging import merge
from .recalling import recall
from .remembering import remember

OPERATIONS: dict[str, tuple[type[requests.Request], Callable[[Agent, Any], Awaitable[Json]]]] = {
    "remember": (requests.Remember, remember),
    "recall": (requests.Recall, recall),
    "forget": (requests.Forget, forget),
    "merge": (requests.Merge, merge),
    "expire": (requests.Expire, expire),
}


async def perform(operation: str, memories: Memories, document: Any) -> Json:
    model, run = OPERATIONS[operation]
    if not isinstance(document, dict):
        raise invalid("body", "is not a JSON object")
    try:
        asked = model.model_validate(document)
    except ValidationError as error:
        raise first_problem(error) from None
    return await run(Agent(memories, asked.agent_id, asked.user_id), asked)
