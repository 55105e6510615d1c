"""Helpers that build the parts of a request."""

from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any

from .protocol import Action, IntentType, Json, Level, MemoryType, PolicyContext, Scope, Subject, SubjectKind, TimeScope


def without_none(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def fits_a_header(value: str) -> bool:
    return value.isascii() and value.isprintable() and value == value.strip()


@dataclass(frozen=True)
class PolicyContextBuilder:
    """Holds who is calling, and makes the policy context for each action.

    `subject_id` has no default, because a shared placeholder would pool different people's memories.
    """

    actor_agent: str
    _: KW_ONLY
    subject_id: str
    subject_kind: SubjectKind = "user"
    tenant_id: str | None = None
    data_zone: str | None = None
    task_id: str | None = None
    session_id: str | None = None
    task_type: str | None = None
    risk_level: Level | None = None
    channel: str | None = None
    chat_id: str | None = None
    runtime_id: str | None = None
    runtime_instance_id: str | None = None
    correlation_id: str | None = None
    consent_basis: str | None = None
    assertion_origin: str | None = None

    def build(self, action: Action, **overrides: Any) -> PolicyContext:
        """`overrides` replace the builder's fields for this context alone."""
        fields = without_none(**asdict(self) | overrides)
        subject = Subject(kind=fields.pop("subject_kind"), id=fields.pop("subject_id"))
        return PolicyContext(requested_action=action, acting_for_subject=subject, **fields)


@dataclass(frozen=True)
class SearchQuery:
    """A search in flat form. `query_text`, `target_memory_types` and `top_k` are the intent's own spellings."""

    query: str | None = None
    _: KW_ONLY
    query_text: str | None = None
    intent_type: IntentType | None = None
    keywords: list[str] | None = None
    target_memory_types: list[MemoryType] | None = None
    subject: Subject | Json | None = None
    scope: Scope | None = None
    types: list[MemoryType] | None = None
    time_scope: TimeScope | Json | None = None
    limit: int = 10
    top_k: int | None = None
    pagination_token: str | None = None
    timeout_ms: int | None = None

    def to_payload(self) -> Json:
        text = self.query_text or self.query or " ".join(self.keywords or ())
        intent = without_none(
            query_text=text,
            intent_type=self.intent_type,
            keywords=self.keywords,
            target_memory_types=self.target_memory_types,
            time_scope=self.time_scope,
        )
        return without_none(
            query=self.query or text,
            intent=intent if text else None,
            subject=self.subject,
            scope=self.scope,
            types=self.types,
            limit=self.limit if self.top_k is None else self.top_k,
            pagination_token=self.pagination_token,
            timeout_ms=self.timeout_ms,
        )
