"""Memories, candidates, and the views in which they are returned."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import ConfigDict, Field

from ._wire import Confidence, Count, Distinct, Integer, Json, Omittable, Text, Timestamp, WireModel

SubjectKind: TypeAlias = Literal["user", "agent", "org", "task", "session", "custom"]
Scope: TypeAlias = Literal["user", "session", "task", "agent", "org", "shared_team"]
MemoryType: TypeAlias = Literal[
    "profile",
    "preference",
    "episodic_event",
    "semantic_fact",
    "procedural_rule",
    "relationship",
    "checkpoint_pointer",
    "artifact_summary",
]
Sensitivity: TypeAlias = Literal["public", "internal", "confidential", "restricted"]
MemoryState: TypeAlias = Literal["active", "expired", "revoked", "deleted"]
Level: TypeAlias = Literal["low", "medium", "high"]
ReturnMode: TypeAlias = Literal["raw", "summary", "masked", "metadata_only"]
CandidateKind: TypeAlias = Literal["assertion", "confirmation", "correction", "derived"]
MergeStrategy: TypeAlias = Literal[
    "create", "dedupe", "upsert", "replace", "merge", "reinforce", "manual_review_required"
]


class Subject(WireModel):
    """Whom or what a memory is about."""

    kind: SubjectKind
    id: Text


class Source(WireModel):
    """Where a memory came from."""

    kind: Literal["chat", "tool", "document", "human", "system", "external"]
    ref: Text


class Evidence(WireModel):
    """One piece of support for a memory."""

    kind: Literal[
        "chat_message",
        "tool_result",
        "document_excerpt",
        "external_record",
        "user_confirmation",
        "system_inference",
        "human_annotation",
    ]
    ref: Text
    evidence_id: Omittable[Text] = None
    excerpt: Omittable[Text] = None
    captured_at: Omittable[Timestamp] = None
    trust_level: Omittable[Level] = None
    metadata: Omittable[Json] = None


class _StatedContent(WireModel):
    model_config = ConfigDict(extra="allow")

    statement: Text
    summary: Omittable[Text] = None
    keywords: Omittable[Distinct[Text]] = None


class PreferenceContent(_StatedContent):
    preference: Omittable[Text] = None
    preference_key: Omittable[Text] = None
    preference_value: Any = None
    scope_hint: Omittable[Text] = None
    user_message: Omittable[Text] = None
    assistant_response: Omittable[Text] = None


class SemanticFactContent(_StatedContent):
    fact: Omittable[Text] = None
    fact_key: Omittable[Text] = None
    fact_value: Any = None
    user_message: Omittable[Text] = None
    assistant_response: Omittable[Text] = None


class RelationshipContent(_StatedContent):
    subject_entity: Omittable[Text] = None
    relation: Omittable[Text] = None
    object_entity: Omittable[Text] = None
    valid_from: Omittable[Timestamp] = None
    valid_to: Omittable[Timestamp] = None


class ProceduralRuleContent(_StatedContent):
    rule: Omittable[Text] = None
    trigger: Omittable[Text] = None
    action: Omittable[Text] = None


CONTENT_MODELS: dict[MemoryType, type[WireModel]] = {
    "preference": PreferenceContent,
    "semantic_fact": SemanticFactContent,
    "relationship": RelationshipContent,
    "procedural_rule": ProceduralRuleContent,
}


class Memory(WireModel):
    """A canonical memory. Four types give `content` a shape; for the others it is free."""

    memory_id: Text
    subject: Subject
    scope: Scope
    type: MemoryType
    content: Json
    source: Source
    created_at: Timestamp
    updated_at: Omittable[Timestamp] = None
    confidence: Omittable[Confidence] = None
    sensitivity: Omittable[Sensitivity] = None
    retention_policy: Omittable[Text] = None
    ttl_seconds: Omittable[Count] = None
    assertion_mode: Omittable[Literal["asserted", "confirmed", "inferred", "derived", "imported", "observed"]] = None
    asserted_by: Omittable[Subject] = None
    confirmed_by_user: Omittable[bool] = None
    evidence: Omittable[list[Evidence]] = None
    evidence_refs: Omittable[list[Text]] = None
    derived_from: Omittable[list[Text]] = None
    valid_from: Timestamp | None = None
    valid_to: Timestamp | None = None
    backend_ref: Omittable[Json] = None
    extensions: Omittable[Json] = None


class MergeHint(WireModel):
    """What a write should do when the memory already exists."""

    strategy: MergeStrategy
    dedupe_key: Omittable[Text] = None
    conflict_key: Omittable[Text] = None
    idempotency_key: Omittable[Text] = None
    if_match_memory_id: Omittable[Text] = None
    if_match_updated_at: Omittable[Timestamp] = None
    source_priority: Omittable[Integer] = None
    reinforcement_weight: Omittable[Annotated[float, Field(ge=0)]] = None
    coalesce_window_seconds: Omittable[Count] = None


class MemoryCandidate(WireModel):
    """A statement from which the gateway makes a memory."""

    candidate_kind: CandidateKind
    subject: Subject
    scope: Scope
    proposed_type: MemoryType
    statement: Text
    source: Source
    candidate_id: Omittable[Text] = None
    content: Omittable[Json] = None
    source_evidence: Omittable[list[Evidence]] = None
    confidence: Omittable[Confidence] = None
    sensitivity: Omittable[Sensitivity] = None
    retention_policy: Omittable[Text] = None
    ttl_seconds: Omittable[Count] = None
    merge_hint: Omittable[MergeHint] = None
    extensions: Omittable[Json] = None


class RedactionInfo(WireModel):
    """What a view hides, and why."""

    policy_view: ReturnMode
    reason_code: Omittable[Text] = None
    masked_fields: Omittable[list[Text]] = None
    transformed_fields: Omittable[list[Text]] = None
    summary_generated: Omittable[bool] = None
    explanation: Omittable[Text] = None


class View(WireModel):
    """A memory as one caller may see it."""

    memory: Memory
    return_mode: ReturnMode
    redaction_info: RedactionInfo | None
    consumable_text: Text

    @property
    def memory_id(self) -> str:
        return self.memory.memory_id
