"""A memorywire record as an MGP memory, and any memory's view as a hit."""

import math

from pydantic_core import from_json

from memwarden._requests import without_none
from memwarden.protocol import Json

from ...clock import SECOND, format_time, parse_time
from ...contract.problems import invalid
from ...ids import new_key
from ..views import object_under, redaction_of
from .requests import Details, Remember, Type

STORE = "memwarden"
MILLISECOND = SECOND // 1000

FORMAT = {"memorywire:format": 1}
AGENT = "memorywire:agent_id"
TYPE = "memorywire:type"
METADATA = "memorywire:metadata"
DETAILS = "memorywire:details"
SCORE_FACTOR = "memorywire:score_factor"

# The first of each is the one that is written.
MGP_TYPES: dict[Type, tuple[str, ...]] = {
    "semantic": ("semantic_fact", "preference", "profile", "relationship", "artifact_summary"),
    "episodic": ("episodic_event",),
    "emotional": ("episodic_event",),
    "procedural": ("procedural_rule",),
}
SOURCE_KINDS = {"user": "human", "system": "system", "tool_result": "tool", "chat": "chat", "document": "document"}
UNKNOWN_SOURCE = "unknown"
_SOURCE_LABELS = {kind: label for label, kind in SOURCE_KINDS.items()}


def as_memory(asked: Remember, subject: Json, now: int) -> Json:
    memory_id, mgp_type, label = f"mem_{new_key()}", MGP_TYPES[asked.type][0], asked.source or UNKNOWN_SOURCE
    # Events with one source are a conversation to the gateway, whose search would bring in the turns around a match.
    ref = f"{label}#{memory_id}" if mgp_type == "episodic_event" else label
    details = asked.model_dump(include=set(Details.model_fields), exclude_none=True)
    extensions = {AGENT: asked.agent_id, TYPE: asked.type, METADATA: asked.metadata, DETAILS: details or None}
    memory = {
        "memory_id": memory_id,
        "subject": subject,
        "scope": "agent" if subject["kind"] == "agent" else "user",
        "type": mgp_type,
        "content": _procedure(asked.content) if asked.type == "procedural" else {"statement": asked.content},
        "source": {"kind": SOURCE_KINDS.get(label, "external"), "ref": ref},
        "created_at": format_time(now),
        "confidence": asked.confidence,
        "extensions": FORMAT | without_none(**extensions),
    }
    if asked.expires_at is not None:
        # The validity ends it on the millisecond. The TTL makes it count as expired, as retention needs.
        end = format_time(asked.expires_at * MILLISECOND)
        memory |= {"valid_to": end, "ttl_seconds": max(math.ceil((parse_time(end) - now) / SECOND), 0)}
    return memory


def _procedure(content: str) -> Json:
    try:
        machine = from_json(content, allow_inf_nan=False)
    except ValueError as error:
        raise invalid("content", f"a procedure is a state machine in JSON, and this is not JSON: {error}") from None
    if not (isinstance(machine, dict) and isinstance(machine.get("name"), str) and machine["name"]):
        raise invalid("content", "a procedure is a JSON object with a name, initial, states and transitions")
    return {"statement": machine["name"], "fsm": {name: value for name, value in machine.items() if value is not None}}


def as_hit(view: Json, score: float) -> Json:
    memory = view["memory"]
    details = object_under(memory, DETAILS)
    return without_none(
        id=memory["memory_id"],
        type=_type_of(memory),
        content=_content_of(view),
        score=score,
        metadata=metadata_of(memory),
        created_at=parse_time(memory["created_at"]) // MILLISECOND,
        source_store=STORE,
        user_id=memory["subject"]["id"] if memory["subject"]["kind"] == "user" else None,
        source=source_of(memory),
        confidence=memory.get("confidence"),
        redacted=redaction_of(view),
        **{name: details.get(name) for name in Details.model_fields},
    )


def source_of(memory: Json) -> str:
    kind, ref = memory["source"]["kind"], memory["source"]["ref"].removesuffix(f"#{memory['memory_id']}")
    if kind != "external":
        return _SOURCE_LABELS[kind]
    # Something external must not pass for the user by calling itself so.
    return f"external:{ref}" if ref in SOURCE_KINDS else str(ref)


def metadata_of(memory: Json) -> Json:
    return object_under(memory, METADATA)


def score_factor_of(memory: Json) -> float:
    factor = memory.get("extensions", {}).get(SCORE_FACTOR)
    return factor if type(factor) in (int, float) and 0 <= factor <= 1 else 1.0


def _type_of(memory: Json) -> Type:
    if memory["type"] == "episodic_event" and memory.get("extensions", {}).get(TYPE) == "emotional":
        return "emotional"
    return next(name for name, types in MGP_TYPES.items() if memory["type"] in types)


def _content_of(view: Json) -> str | Json:
    memory = view["memory"]
    machine = memory["content"].get("fsm")
    if memory["type"] == "procedural_rule" and view["return_mode"] == "raw" and isinstance(machine, dict):
        return {**machine, "current": machine.get("current") or machine.get("initial")}
    return str(view["consumable_text"])
