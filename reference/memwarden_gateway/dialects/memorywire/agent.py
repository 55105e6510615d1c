"""The governed operations, as one memorywire agent sees them: for one user, or across its users."""

from collections.abc import AsyncIterator
from typing import Any

from memwarden.protocol import Json

from ...calling.memories import Memories
from ..pages import each_page, failures_of


class Agent:
    """Lasts for one request."""

    def __init__(self, memories: Memories, agent_id: str, user_id: str | None = None) -> None:
        user = {"kind": "user", "id": user_id} if user_id else None
        self.id = agent_id
        self.memories = memories.acting_as(agent=agent_id, subject=user)
        self.reach: Json = {"subject": user} if user else {"across": "own_writes"}
        self.now = memories.clock()
        self.failures: list[str] = []
        """Why some memories could not be read."""

    def acting_for(self, memory: Json) -> Memories:
        """For a change to a memory that was found. Being shown a shared one is no reason to act for its subject."""
        subject = memory["subject"]
        is_for_other_agent = subject["kind"] == "agent" and subject["id"] != self.id
        if self.memories.bound_subject or is_for_other_agent or memory["scope"] in ("org", "shared_team"):
            return self.memories
        return self.memories.acting_as(subject=subject)

    async def pages(self, **payload: Any) -> AsyncIterator[Json]:
        async for page in each_page(self.memories, **self.reach | payload):
            self.failures = [*dict.fromkeys([*self.failures, *failures_of(page)])]
            yield page

    async def listed(self, **selection: Any) -> list[Json]:
        """All of them, oldest first."""
        return [view async for page in self.pages(**selection) for view in page["results"]]
