"""An adopted memory has no stored body. It is composed from its catalog row and the backend's text."""

from typing import NamedTuple

from pydantic_core import from_json, to_json

from memwarden.protocol import Json
from memwarden_adapters.adoption import FOREIGN_BODY

from ...clock import SECOND, format_time
from ...ledger.memories.catalog import Entry


class Labels(NamedTuple):
    """The columns that change only with a new version, which has a body of its own."""

    memory_id: str
    subject_kind: str
    subject_id: str
    scope: str
    type: str
    sensitivity: str
    created_at: int
    expires_at: int | None


def adopted_memory(labels: Labels | Entry, text: str) -> Json:
    """A stored format: the catalog holds the hash of these fields, in this order."""
    ttl = {} if labels.expires_at is None else {"ttl_seconds": (labels.expires_at - labels.created_at) // SECOND}
    return {
        "memory_id": labels.memory_id,
        "subject": {"kind": labels.subject_kind, "id": labels.subject_id},
        "scope": labels.scope,
        "type": labels.type,
        "content": {"statement": text},
        "source": {"kind": "external", "ref": "adopted"},
        "sensitivity": labels.sensitivity,
        "created_at": format_time(labels.created_at),
        **ttl,
    }


def adopted_body(labels: Labels | Entry, text: str) -> str:
    return to_json({"format": 1, "memory": adopted_memory(labels, text)}).decode()


def whole_body(entry: Entry, fetched: str) -> str:
    """The body whose hash the entry should hold. What is malformed is left as it is, and so fails that check."""
    if not fetched.startswith(FOREIGN_BODY):
        return fetched
    try:
        return adopted_body(entry, from_json(fetched)["foreign"])
    except ValueError:
        return fetched
