"""An AMP memory as an MGP memory, and any memory's view as a MemoryResult."""

import json
import re

from memwarden.protocol import Json

from ...clock import format_time
from ...contract.problems import invalid
from ...ids import new_key
from ..views import object_under, redaction_of
from .requests import LONGEST_IMPORTED_ID, Status
from .scopes import SCOPE_DIGESTS, Place, digest, scope_shown

FORMAT = "amp:format"
SOURCE = "amp:source"
METADATA = "amp:metadata"
PRIVATE = "amp:private"

LARGEST_METADATA = 64 * 1024
LABELS_OF_KINDS = {
    "human": "user_stated",
    "chat": "direct",
    "tool": "direct",
    "system": "inferred",
    "document": "external",
    "external": "external",
}
_PROVENANCE = {
    "direct": ("tool", "observed"),
    "user_stated": ("human", "asserted"),
    "inferred": ("system", "inferred"),
    "external": ("external", "imported"),
}
# It comes last and starts low in ASCII, so that memories sort as their AMP ids do.
_SCOPE_MARK = re.compile(r"!amp[0-9a-f]{24}\Z")
_ENCODED_ID = re.compile(r"mem_([0-9a-f]{32})[0-9a-f]{12}")


def new_id(place: Place, key: str | None = None) -> str:
    """Its end shows that it belongs to the scope, even when the memory cannot be read."""
    key = key or new_key()
    return f"mem_{key}{digest(key, place.scope, place.subject)[:12]}"


def ids_owned(place: Place, amp_id: str) -> list[str]:
    """The memory ids that `amp_id` can have in this very scope, and in no other."""
    if len(amp_id) > LONGEST_IMPORTED_ID or "\0" in amp_id:
        return []
    is_encoded_here = (parts := _ENCODED_ID.fullmatch(amp_id)) and amp_id == new_id(place, parts[1])
    return [*([amp_id] if is_encoded_here else []), imported_id(place, amp_id)]


def imported_id(place: Place, amp_id: str) -> str:
    """AMP's ids are unique in a scope, and MGP's in a tenant."""
    return f"{amp_id}!amp{digest(place.scope, place.subject)[:24]}"


def id_shown(memory_id: str) -> str:
    return _SCOPE_MARK.sub("", memory_id) or memory_id


def timestamp(instant: int) -> str:
    """Spelled as an imported time is, and so that Python before 3.11 can read it."""
    return format_time(instant).replace("Z", "+00:00")


def as_memory(place: Place, memory_id: str, created_at: str, content: str, source: str, metadata: Json) -> Json:
    kind, assertion_mode = _PROVENANCE.get(source, _PROVENANCE["external"])
    memory = {
        "memory_id": memory_id,
        "subject": place.subject,
        "scope": place.mgp_scope,
        "type": "semantic_fact",
        "content": {"statement": content},
        "source": {"kind": kind, "ref": f"amp:{source}"},
        "assertion_mode": assertion_mode,
        "created_at": created_at,
        "extensions": {FORMAT: 1, **place.labels(), SOURCE: source},
    }
    return with_metadata(memory, metadata)


def with_metadata(memory: Json, metadata: Json) -> Json:
    """A reserved key of the wrong type is kept like any other key, and has no effect."""
    text = json.dumps(metadata, ensure_ascii=False, separators=(",", ":"))
    if (size := len(text.encode(errors="replace"))) > LARGEST_METADATA:
        raise invalid("metadata", f"is {size} bytes as JSON, which exceeds the limit of {LARGEST_METADATA} (64 KiB)")
    before = _effects(metadata_of(memory))
    kept = {name: value for name, value in memory.items() if name not in before}
    return kept | _effects(metadata) | {"extensions": {**memory.get("extensions", {}), METADATA: metadata}}


def _effects(metadata: Json) -> Json:
    effects: Json = {}
    ttl, confidence = metadata.get("amp.ttl"), metadata.get("amp.confidence")
    if type(ttl) is int and ttl >= 0:
        effects["ttl_seconds"] = ttl
    if isinstance(confidence, int | float) and not isinstance(confidence, bool) and 0 <= confidence <= 1:
        effects["confidence"] = confidence
    return effects


def parents_of(memory: Json) -> list[str]:
    named = metadata_of(memory).get("amp.lineage.parent_ids")
    return [each for each in named if isinstance(each, str)] if isinstance(named, list) else []


def metadata_of(memory: Json) -> Json:
    return object_under(memory, METADATA)


def source_of(memory: Json) -> str:
    extensions = memory.get("extensions", {})
    label = extensions.get(SOURCE) if SCOPE_DIGESTS in extensions else None
    return label if isinstance(label, str) else LABELS_OF_KINDS[memory["source"]["kind"]]


def status_of(found: Json) -> Status:
    return "archived" if found["state"] != "active" else "pinned" if found["is_pinned"] else "active"


def visibility(is_private: object) -> str:
    return "private" if is_private is True else "shared"


def as_result(place: Place, found: Json, *, with_visibility: bool = False) -> Json:
    memory = found["memory"]
    result = {
        "id": id_shown(memory["memory_id"]),
        "content": found["consumable_text"],
        "score": max(found.get("score", 0.0), 0.0),
        "timestamp": memory["created_at"],
        "status": status_of(found),
        "scope": scope_shown(found) | place.scope,
        "source": source_of(memory),
        "metadata": metadata_of(memory),
    }
    if with_visibility:
        result["visibility"] = visibility(memory.get("extensions", {}).get(PRIVATE))
    if redaction := redaction_of(found):
        result["redacted"] = redaction
    return result


def is_same_json(one: object, other: object) -> bool:
    """Python alone would take true for 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
