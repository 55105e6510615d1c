"""A passage as we read and write it, and the handle that finds it again.

Letta cannot get a passage by its id, but it can list an archive between two times. So a handle holds the time.
"""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from letta_client.types.archives.passage_create_many_params import Passage as NewPassage
from pydantic import AwareDatetime, BaseModel, ValidationError

from memwarden import BackendError

from ...interface import Record

# Embedding models refuse much more. The body is kept whole.
MOST_TEXT = 8000

_MARKER = "memwarden"
_FORMAT = 1
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_HANDLE = re.compile(r"(archive-[0-9a-f-]{36})/(-?[0-9]{1,18})/([\w-]+)")


def time_of(instant: int) -> datetime:
    return _EPOCH + instant * _MICROSECOND


class Handle(NamedTuple):
    archive: str
    instant: int
    """The passage's `created_at`, in microseconds."""
    name: str
    """Our record's key, which a twin would share, or the id of a passage that is not ours."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = _HANDLE.fullmatch(text)
        return cls(match[1], int(match[2]), match[3]) if match else None

    def __str__(self) -> str:
        return f"{self.archive}/{self.instant}/{self.name}"


class Kept(BaseModel):
    partition: str
    key: str
    memory_id: str
    body: str


class Passage(BaseModel):
    id: str
    archive_id: str
    text: str
    created_at: AwareDatetime
    metadata: dict[str, Any] | None = None

    @property
    def instant(self) -> int:
        return (self.created_at - _EPOCH) // _MICROSECOND

    @property
    def is_foreign(self) -> bool:
        return _MARKER not in (self.metadata or {})

    @property
    def kept(self) -> Kept | None:
        """Our record, unless the passage is not ours or has been damaged."""
        held = (self.metadata or {}).get(_MARKER)
        if isinstance(held, dict) and isinstance(held.get("format"), int) and held["format"] > _FORMAT:
            details = {"reason": "later_format", "retryable": False}
            raise BackendError("A later release of Memwarden wrote this record.", details)
        try:
            return Kept.model_validate(held)
        except ValidationError:
            return None

    @property
    def handle(self) -> Handle:
        return Handle(self.archive_id, self.instant, kept.key if (kept := self.kept) else self.id)

    @property
    def memory_id(self) -> str:
        return kept.memory_id if (kept := self.kept) else f"letta-{self.id}"

    def is_in(self, partition: str) -> bool:
        return (kept := self.kept) is not None and kept.partition == partition


def new_passage(record: Record, instant: int) -> NewPassage:
    kept = Kept(partition=record.partition, key=record.key, memory_id=record.memory_id, body=record.body)
    return {
        # PostgreSQL cannot hold a NUL, and dropping it would join two words.
        "text": record.text[:MOST_TEXT].replace("\0", " "),
        "created_at": time_of(instant).isoformat(),
        "metadata": {_MARKER: {"format": _FORMAT, **kept.model_dump()}},
    }
