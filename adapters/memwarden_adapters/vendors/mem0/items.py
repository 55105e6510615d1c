"""How a record is laid out as a Mem0 memory, and how to tell ours from the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from dateutil.parser import isoparse

from memwarden import BackendError

from ...adoption import Foreign, foreign_body
from ...interface import Hit, Record, Stored

# Mem0 overwrites or drops metadata under several plain names.
MARKER, KEY, MEMORY_ID, BODY = "memwarden_format", "memwarden_key", "memwarden_memory_id", "memwarden_body"
FORMAT = "1"
OWNER_KINDS = {"user_id": "user", "agent_id": "agent", "run_id": "session"}
SCOPE_FIELDS = (*OWNER_KINDS, "app_id")

_ADOPTED = "adopted:"


def text_of(record: Record) -> str:
    """Mem0 does not keep or find a memory without any."""
    return record.text if record.text.strip() else "-"


def metadata_of(record: Record) -> dict[str, str]:
    return {MARKER: FORMAT, KEY: record.key, MEMORY_ID: record.memory_id, BODY: record.body}


def id_in(handle: str) -> str | None:
    """Only a UUID is ever sent as an id, so that no handle can be taken for a wildcard or a path."""
    try:
        return str(UUID(handle.removeprefix(_ADOPTED)))
    except ValueError:
        return None


def is_adopted(handle: str) -> bool:
    return handle.startswith(_ADOPTED)


def scope_in(place: str) -> tuple[str, str]:
    field, _, name = place.partition(":")
    return field, name


@dataclass(frozen=True, slots=True)
class Item:
    """One of Mem0's memories, whoever wrote it."""

    id: str
    text: str
    fields: Mapping[str, Any]
    metadata: Mapping[str, Any]
    score: float = 0.0

    @property
    def is_ours(self) -> bool:
        return MARKER in self.metadata

    @property
    def is_adoptable(self) -> bool:
        """Mem0 hides a memory after its last day, and adopting one would bring it back."""
        last_day = self.fields.get("expiration_date")
        has_expired = last_day and str(last_day) < datetime.now(UTC).date().isoformat()
        return bool(self.text) and not (self.is_ours or has_expired)

    @property
    def handle(self) -> str:
        return self.id if self.is_ours else _ADOPTED + self.id

    @property
    def memory_id(self) -> str:
        return str(self.metadata.get(MEMORY_ID)) if self.is_ours else f"mem0-{self.id}"

    @property
    def body(self) -> str:
        if not self.is_ours:
            return foreign_body(self.text)
        if self.metadata[MARKER] != FORMAT:
            details = {"reason": "unknown_format", "retryable": False}
            raise BackendError("A record in Mem0 is damaged, or needs a later Memwarden.", details)
        return str(self.metadata.get(BODY, ""))

    def is_in(self, partition: str) -> bool:
        return self.is_ours and self.fields.get("user_id") == partition

    def stored(self) -> Stored:
        return Stored(handle=self.id, key=str(self.metadata.get(KEY)), body=self.body)

    def hit(self) -> Hit:
        return Hit(handle=self.handle, memory_id=self.memory_id, score=self.score)

    def foreign(self) -> Foreign:
        field = next((field for field in SCOPE_FIELDS if self.fields.get(field)), "user_id")
        name = str(self.fields.get(field) or "")
        return Foreign(
            handle=self.handle,
            memory_id=self.memory_id,
            owner_kind=OWNER_KINDS.get(field, "user"),
            owner=name if name and field in OWNER_KINDS else None,
            place=f"{field}:{name}",
            text=self.text,
            created_at=self._time("created_at"),
            # Mem0 names the last day on which it serves the memory.
            expires_at=(day := self._time("expiration_date")) and day.replace(hour=23, minute=59, second=59),
        )

    def _time(self, field: str) -> datetime | None:
        try:
            moment: datetime = isoparse(str(self.fields.get(field)))
        except ValueError:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
