"""How an item is kept as a memory."""

import hashlib
import json
import math
from datetime import UTC, datetime
from typing import Any, Final

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

from ..protocol import Json

FORMAT = 1
EXTENSION = "langgraph:item"
ID_PREFIX = "langgraph-"
TYPE: Final = "artifact_summary"


class NotAsWrittenError(Exception):
    """The gateway changed, withheld or held an item. `reason` is screened, redacted, pending_review or unreadable."""

    def __init__(self, reason: str, memory_id: str) -> None:
        super().__init__(reason, memory_id)
        self.reason = reason
        self.memory_id = memory_id

    def __str__(self) -> str:
        explanation = {
            "screened": "is stored with its credentials replaced",
            "redacted": "is redacted by policy",
            "pending_review": "is held for review, and not stored until it is approved",
            "unreadable": "is not in a format that this release reads",
        }
        return f"The item {self.memory_id} {explanation[self.reason]}."


def id_of(subject: Json, namespace: tuple[str, ...], key: str) -> str:
    """A hash, since an id outlives its memory in tombstones and the audit log."""
    address = json.dumps([subject["kind"], subject["id"], namespace, key])
    return ID_PREFIX + hashlib.sha256(address.encode()).hexdigest()


def now() -> str:
    return datetime.now(UTC).isoformat()


def as_memory(subject: Json, op: PutOp) -> Json:
    value = dict(op.value or {})
    if json.loads(json.dumps(value, allow_nan=False)) != value:
        raise ValueError("A value must be JSON: strings as keys, and lists rather than tuples.")
    record: Json = {"format": FORMAT, "namespace": list(op.namespace), "key": op.key}
    # The gateway searches all of `content`, and nothing else.
    content: Json = {"value": value}
    if op.index is not None:
        record["value"] = value
        content = {"indexed": [text for path in op.index or () for text in get_text_at_path(value, path)]}
    memory: Json = {
        "memory_id": id_of(subject, op.namespace, op.key),
        "subject": subject,
        "scope": "user",
        "type": TYPE,
        "content": content,
        "source": {"kind": "system", "ref": "langgraph"},
        "extensions": {EXTENSION: record},
    }
    if op.ttl is not None:
        if not 0 < op.ttl < math.inf:
            raise ValueError("ttl is a number of minutes above 0, or None.")
        memory["ttl_seconds"] = record["ttl_seconds"] = math.ceil(op.ttl * 60)
    return memory


def as_item(memory: Json, score: float | None = None) -> SearchItem:
    memory_id, extensions = memory["memory_id"], memory.get("extensions", {})
    if memory.get("backend_ref", {}).get("policy_view", "raw") != "raw":
        raise NotAsWrittenError("redacted", memory_id)
    if "memwarden:screened" in extensions:
        raise NotAsWrittenError("screened", memory_id)
    record: Any = extensions.get(EXTENSION)
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise NotAsWrittenError("unreadable", memory_id)
    namespace, key = tuple(record.get("namespace", ())), record.get("key", "")
    value = record.get("value", memory["content"].get("value"))
    if not isinstance(value, dict) or id_of(memory["subject"], namespace, key) != memory_id:
        raise NotAsWrittenError("unreadable", memory_id)
    # Each put sets `created_at`. The memory's `updated_at` also moves when its TTL is refreshed.
    put_at = datetime.fromisoformat(memory["created_at"])
    return SearchItem(namespace, key, value, put_at, put_at, score)


def refreshed(memory: Json) -> Json | None:
    """What to merge in to start the TTL again. Each merge keeps a version, so not until a tenth of it has passed."""
    ttl = memory["extensions"][EXTENSION].get("ttl_seconds")
    if ttl is None or "ttl_seconds" not in memory:
        return None
    age = (datetime.now(UTC) - datetime.fromisoformat(memory["created_at"])).total_seconds()
    if age + ttl - memory["ttl_seconds"] < max(ttl / 10, 1):
        return None
    kept = {name: memory[name] for name in ("memory_id", "subject", "scope", "type", "content", "source")}
    return {**kept, "created_at": now(), "ttl_seconds": ttl}
