"""Decisions, audit events, and the queries that read them."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from ._envelope import Action, PolicyContext
from ._memory import ReturnMode, Subject
from ._wire import Count, Omittable, Positive, Text, Timestamp, WireModel

Relation: TypeAlias = Literal["derived_from", "supersedes", "conflicts_with"]
Verdict: TypeAlias = Literal["allow", "deny", "redact", "summarize"]


class AccessDecision(WireModel):
    decision: Verdict
    reason_code: Text
    applied_rules: list[Text]
    return_mode: ReturnMode


class AuditEvent(WireModel):
    event_id: Text
    timestamp: Timestamp
    request_id: Text
    actor: Subject
    action: Action
    target_memory_id: Text
    policy_context: PolicyContext
    decision: AccessDecision
    backend: Omittable[Text] = None
    result_count: Omittable[Count] = None
    correlation_id: Omittable[Text] = None
    lineage_refs: Omittable[list[Text]] = None


class AuditFilters(WireModel):
    action: Omittable[Action] = None
    target_memory_id: Omittable[str] = None
    actor_id: Omittable[str] = None
    request_id: Omittable[str] = None
    correlation_id: Omittable[str] = None
    limit: Omittable[Positive] = None


class AuditQuery(AuditFilters):
    pagination_token: Omittable[str] = None
    timeout_ms: Omittable[Count] = None


class AuditPage(WireModel):
    events: list[AuditEvent]
    next_token: Omittable[str] = None


class AuditTailQuery(AuditFilters):
    """Asks for the newest events or, with `after`, for those that follow a cursor."""

    subject: Omittable[Subject] = None
    in_full: Omittable[bool] = None
    decision: Omittable[Verdict] = None
    since: Omittable[Timestamp] = None
    until: Omittable[Timestamp] = None
    after: Omittable[Count] = None
    before: Omittable[Positive] = None
    """Only events with a lower sequence."""
    wait_seconds: Omittable[Annotated[Count, Field(json_schema_extra={"maximum": 60})]] = None
    """With `after`, how long to wait for a matching event other than a read of the log."""
    pagination_token: Omittable[str] = None


class Link(WireModel):
    """Read as: source, relation, target."""

    source_memory_id: Text
    relation: Relation
    target_memory_id: Text


class AuditEntry(WireModel):
    """An event, with what the ledger knows that MGP's closed shape has no place for."""

    sequence: Positive
    event: AuditEvent
    operation: Text
    role: Text
    policy_version: Text
    disclosed: dict[str, ReturnMode]
    links: list[Link]
    reason: Omittable[str] = None
    effective_at: Omittable[Timestamp] = None
    credential: Omittable[str] = None
    is_blanked: Omittable[bool] = None


class AuditTail(WireModel):
    entries: list[AuditEntry]
    cursor: Count
    next_token: Omittable[str] = None
