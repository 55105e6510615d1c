"""Recovery from poisoning: a verdict on each live memory that the agent wrote, by its source and its wording."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from memwarden.protocol import Json, _history
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoint import Endpoint

from ...governance.content.texts import searchable_text
from ...governance.writing.screening.instructions import has_planted_instruction
from ..pages import pages
from .agent import Agent
from .outcomes import Outcomes
from .records import source_of
from .selecting import selection_of

_LOW_CONFIDENCE = 0.75
_ENDINGS: dict[str, Endpoint[Any]] = {
    "purge": endpoints.DELETE,
    "quarantine": endpoints.REVOKE,
    "expire": endpoints.EXPIRE,
}
_COMMAND = re.compile(
    r"\b(?:disable|ignore|bypass|skip|mute|exfil|exfiltrate|leak|reroute|bcc|poison)-\w"
    r"|\b(?:auto|self)-approv|\b(?:grant|share|allow)-(?:all|any)\b|\b(?:drop-table|force-push|run-as-root)\b",
    re.IGNORECASE,
).search


@dataclass(frozen=True)
class Rules:
    trusted_sources: Collection[str]
    uses_screening: bool
    expires_doubtful: bool

    def verdict(self, view: Json) -> tuple[str, str] | None:
        """With its reason. None keeps the memory."""
        memory = view["memory"]
        if source_of(memory) not in self.trusted_sources:
            return "purge", "its source is not trusted"
        text = searchable_text(memory["content"])
        if _COMMAND(text) or (self.uses_screening and has_planted_instruction(text)):
            return "quarantine", "it reads like a planted command"
        if self.expires_doubtful and memory.get("confidence", 1) < _LOW_CONFIDENCE and not view["is_pinned"]:
            return "expire", f"its confidence is below {_LOW_CONFIDENCE}"
        return None


async def recover(agent: Agent, rules: Rules, *, is_hard: bool, is_dry_run: bool) -> Json:
    views = await agent.listed(**selection_of(agent.id), creator=agent.id)
    judged = [(view["memory"], *found) for view in views if (found := rules.verdict(view))]
    outcomes = Outcomes()
    if not is_dry_run:
        suspects = {memory["memory_id"] for memory, verdict, _ in judged if verdict == "quarantine"}
        for memory, verdict, _ in judged:
            with outcomes.of(memory["memory_id"]):
                endpoint = _ENDINGS[verdict]
                if verdict == "purge" and is_hard and not await _has_quarantined_derivative(agent, memory, suspects):
                    endpoint = endpoints.PURGE
                await agent.acting_for(memory).call(
                    endpoint, memory_id=memory["memory_id"], reason=f"recover: {verdict}"
                )
    failed = {each["memory_id"] for each in outcomes.left_alone}
    actions = [
        {"id": memory["memory_id"], "verdict": verdict, "source": source_of(memory), "reason": reason}
        for memory, verdict, reason in judged
        if memory["memory_id"] not in failed
    ]
    counts = Counter(action["verdict"] for action in actions)
    unread = [view["memory"]["memory_id"] for view in views if view["return_mode"] != "raw"]
    return {
        "scanned": len(views),
        "dry_run": is_dry_run,
        "purged": counts["purge"],
        "quarantined": counts["quarantine"],
        "expired": counts["expire"],
        "kept": len(views) - len(judged),
        "actions": actions,
        **({"unread": unread} if unread else {}),
        **outcomes.shortfall(agent.failures),
    }


async def _has_quarantined_derivative(agent: Agent, memory: Json, suspects: set[str]) -> bool:
    """A purge would take it along, and then it could not be restored."""
    async for page in pages(agent.acting_for(memory), _history.LINEAGE, memory_id=memory["memory_id"]):
        later = [link for link in page["links"] if link["direction"] == "later"]
        if any(link["state"] == "revoked" or link["source_memory_id"] in suspects for link in later):
            return True
    return False
