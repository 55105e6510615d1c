"""The stored form of an audit event, and how events are chained.

An event is a header, which names nobody, and details, which do. The chain covers the header, and the header holds a
digest of the salted details. So the details can be blanked later without breaking the chain.
"""

import json
import os
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from pydantic_core import to_json

from memwarden.protocol import AccessDecision, Action, AuditEntry, Json, Link, PolicyContext, ReturnMode

from ...clock import format_time

FORMAT = 1
GENESIS = bytes(32)
BLANKED = "__erased__"


@dataclass(slots=True, kw_only=True)
class Event:
    recorded_at: int
    operation: str
    action: Action
    role: str
    credential: str
    policy_version: str
    backend: str
    request_id: str
    context: PolicyContext
    target: str
    decision: AccessDecision
    is_for_subject: bool = True
    """Whether an agent acting for the context's subject is shown the event."""
    result_count: int | None = None
    disclosed: dict[str, ReturnMode] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    """The memories that an import changed."""
    links: list[Link] = field(default_factory=list)
    reason: str | None = None
    effective_at: str | None = None
    blanks: list[int] = field(default_factory=list)
    """The sequence numbers of the events whose details this one erases."""


class Sealed(NamedTuple):
    header: str
    details: str | None
    hash: bytes


def seal(event: Event, tenant: str, sequence: int, previous_hash: bytes) -> Sealed:
    identifying: Json = {
        "salt": os.urandom(16).hex(),
        "request_id": event.request_id,
        "policy_context": event.context.to_wire(),
        "credential": event.credential,
        "target": event.target,
        "disclosed": event.disclosed,
        "links": event.links,
        "reason": event.reason,
        "effective_at": event.effective_at,
    }
    if event.written:
        identifying["written"] = event.written
    details = to_json(identifying).decode()
    header = {
        "format": FORMAT,
        "tenant": tenant,
        "sequence": sequence,
        "timestamp": format_time(event.recorded_at),
        "operation": event.operation,
        "action": event.action,
        "role": event.role,
        "decision": vars(event.decision),
        "policy_version": event.policy_version,
        "backend": event.backend,
        "result_count": event.result_count,
        "blanks": event.blanks,
        "details_digest": digest_of(details),
    }
    header_json = to_json(header).decode()
    return Sealed(header_json, details, link_hash(previous_hash, header_json))


def digest_of(details: str) -> str:
    return sha256(details.encode()).hexdigest()


def link_hash(previous_hash: bytes, header: str) -> bytes:
    return sha256(previous_hash + header.encode()).digest()


def unseal(header_json: str, details_json: str | None) -> AuditEntry:
    header = json.loads(header_json)
    details = json.loads(details_json) if details_json else _blank_details(header)
    context, target = details["policy_context"], details["target"]
    disclosed, links = details.get("disclosed", {}), details.get("links", [])
    linked = (link[end] for link in links for end in ("source_memory_id", "target_memory_id"))
    involved = dict.fromkeys([*details.get("written", ()), *disclosed, *linked])
    event = {
        **{name: header.get(name) for name in ("timestamp", "action", "decision", "backend")},
        # The salt makes the digest unique.
        "event_id": f"evt_{header['details_digest'][:32]}",
        "request_id": details["request_id"],
        "actor": {"kind": "agent", "id": context["actor_agent"]},
        "target_memory_id": target,
        "policy_context": context,
        "result_count": header.get("result_count"),
        "correlation_id": context.get("correlation_id"),
        "lineage_refs": [other for other in involved if other != target],
    }
    return AuditEntry.model_validate(
        {
            **{name: header[name] for name in ("sequence", "operation", "role", "policy_version")},
            **{name: details.get(name) for name in ("reason", "effective_at", "credential")},
            "is_blanked": None if details_json else True,
            "event": event,
            "disclosed": disclosed,
            "links": links,
        }
    )


def _blank_details(header: Json) -> Json:
    nobody = {"kind": "custom", "id": BLANKED}
    context = {"actor_agent": BLANKED, "acting_for_subject": nobody, "requested_action": header["action"]}
    return {"request_id": BLANKED, "target": BLANKED, "policy_context": context}
