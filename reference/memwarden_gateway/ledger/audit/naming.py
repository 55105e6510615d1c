"""Recognises a subject's id in the ledger's text, and says what stands in its place once they are erased."""

import re
from hashlib import sha256

from pydantic_core import to_json

from memwarden.protocol import Json, Subject

from ..hashing import Hasher
from .events import BLANKED

ALIAS = "erased:"
# A shorter id turns up inside other words by chance, so it counts only where it stands apart.
_DISTINCTIVE = 8
_FIELD_OF = {"agent": "actor_agent", "session": "session_id", "task": "task_id"}
_NOT_FREE_TEXT = ("acting_for_subject", "requested_action", "risk_level", "tenant_id")


def alias_of(memory_id: str) -> str:
    """Stands for an id that held an erased subject's. It has no key, so a replica can match it with its own ids."""
    return ALIAS + sha256(memory_id.encode()).hexdigest()


class Name:
    def __init__(self, hasher: Hasher, tenant: str, subject: Subject) -> None:
        self.tenant = tenant
        self.subject = subject
        self.hash = hasher.digest("subject", tenant, subject.kind, subject.id)
        self.handle = f"subject:{self.hash.hex()}"
        self.in_json = to_json(subject.id).decode()[1:-1]
        """What to look for in stored JSON."""
        self._wire = {"kind": subject.kind, "id": subject.id}
        literal = re.escape(subject.id)
        self._pattern = re.compile(literal if len(subject.id) >= _DISTINCTIVE else rf"(?<![^\W_]){literal}(?![^\W_])")

    def is_in(self, text: str | None) -> bool:
        if not text or text == BLANKED or self.subject.id not in text:
            return False
        return self._pattern.search(text.replace(BLANKED, " ")) is not None

    def out_of(self, text: str) -> str:
        return BLANKED.join(self._pattern.sub(BLANKED, part) for part in text.split(BLANKED))

    def out_of_id(self, memory_id: str) -> str:
        is_ours = memory_id.startswith((ALIAS, "subject:")) and not self.is_in(memory_id.partition(":")[2])
        return alias_of(memory_id) if self.is_in(memory_id) and not is_ours else memory_id

    def is_acted_for(self, context: Json) -> bool:
        return bool(context["acting_for_subject"] == self._wire) and self.subject.id != BLANKED

    def is_party_to(self, context: Json) -> bool:
        """As its acting subject, or as its agent, session or task."""
        field = _FIELD_OF.get(self.subject.kind, "")
        return self.is_acted_for(context) or context.get(field) == self.subject.id != BLANKED

    def out_of_context(self, context: Json) -> Json:
        """Another party keeps its id, even one that contains this one."""
        cleared = dict(context)
        if self.is_acted_for(context):
            cleared["acting_for_subject"] = {"kind": "custom", "id": BLANKED}
        for field, value in context.items():
            if field == "actor_agent":
                cleared[field] = BLANKED if value == self.subject.id else value
            elif field not in _NOT_FREE_TEXT:
                cleared[field] = self.out_of(value)
        return cleared
