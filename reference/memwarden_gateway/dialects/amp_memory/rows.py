"""An amp-memory row as an MGP memory, and any memory's view as a row."""

import json
from uuid import uuid4

from pydantic_core import from_json

from memwarden._requests import without_none
from memwarden.protocol import Json

from ...clock import format_time
from ...governance.content.extensions import ALWAYS_PROMOTE, TIER
from ..views import object_under, redaction_of

SOURCE = "amp-memory"
FORMAT = "ampmemory:format"
METADATA = "ampmemory:metadata"
_CONVERSATION_KEYS = ("session_id", "conversation_id")


def read_metadata(text: str) -> Json:
    try:
        metadata = from_json(text, allow_inf_nan=False)
    except ValueError:
        metadata = None
    return metadata if isinstance(metadata, dict) else {"raw": text}


def as_memory(content: str, metadata: Json, subject: Json, now: int) -> Json:
    # Neighbours come from one source, so the source names the conversation.
    conversations = (f"{SOURCE}:{metadata[key]}" for key in _CONVERSATION_KEYS if type(metadata.get(key)) in (str, int))
    return {
        "memory_id": str(uuid4()),
        "subject": subject,
        "scope": "agent" if subject["kind"] == "agent" else "user",
        "type": "episodic_event",
        "content": {"statement": content},
        "source": {"kind": "chat", "ref": next(conversations, SOURCE)},
        "created_at": format_time(now),
        "extensions": {TIER: "short_term", ALWAYS_PROMOTE: True, FORMAT: 1, METADATA: metadata},
    }


def as_row(view: Json) -> Json:
    memory = view["memory"]
    lasting = {"last_accessed": last_accessed(view), "score": 1.0, "type": type_of(view)}
    return without_none(
        id=memory["memory_id"],
        content=view["consumable_text"],
        created_at=memory["created_at"],
        **({"active": 1} if view["tier"] == "short_term" else lasting),
        metadata=json.dumps(object_under(memory, METADATA), ensure_ascii=False),
        redacted=redaction_of(view),
    )


def type_of(view: Json) -> str:
    kind: str = view["memory"]["type"]
    return "episodic" if kind == "episodic_event" else kind


def last_accessed(view: Json) -> str:
    """A promotion is an update, and a search is none."""
    return str(view["memory"].get("updated_at") or view["memory"]["created_at"])
