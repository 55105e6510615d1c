"""Search requests and their results."""

from typing import Annotated, Literal, TypeAlias

from pydantic import ConfigDict, Field

from ._envelope import ErrorCode
from ._memory import MemoryType, Scope, Subject, View
from ._wire import Count, Distinct, Omittable, Positive, Text, Timestamp, WireModel

IntentType: TypeAlias = Literal[
    "free_text",
    "fact_lookup",
    "preference_lookup",
    "relationship_lookup",
    "episodic_lookup",
    "semantic_lookup",
    "direct_lookup",
]
ScoreKind: TypeAlias = Literal["backend_local", "normalized", "comparable"]
RetrievalMode: TypeAlias = Literal["lexical", "semantic", "hybrid", "graph", "direct_lookup"]


class TimeScope(WireModel):
    since: Omittable[Timestamp] = None
    until: Omittable[Timestamp] = None
    include_expired: Omittable[bool] = None


class RecallIntent(WireModel):
    """A search, with more said about what is wanted."""

    query_text: Text
    intent_type: Omittable[IntentType] = None
    keywords: Omittable[Distinct[Text]] = None
    target_memory_types: Omittable[Distinct[MemoryType]] = None
    subject: Omittable[Subject] = None
    scope: Omittable[Scope] = None
    time_scope: Omittable[TimeScope] = None
    top_k: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None
    timeout_ms: Omittable[Count] = None


class SearchPayload(WireModel):
    model_config = ConfigDict(json_schema_extra={"anyOf": [{"required": ["query"]}, {"required": ["intent"]}]})

    query: Omittable[str] = None
    intent: Omittable[RecallIntent] = None
    subject: Omittable[Subject] = None
    scope: Omittable[Scope] = None
    types: Omittable[list[MemoryType]] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None
    timeout_ms: Omittable[Count] = None


class SearchResult(View):
    score: float
    score_kind: ScoreKind
    backend_origin: Text
    retrieval_mode: RetrievalMode
    matched_terms: Omittable[list[Text]] = None
    explanation: Omittable[Text] = None


class FailedBackend(WireModel):
    backend: Text
    error_code: ErrorCode
    message: Text
    retryable: Omittable[bool] = None


class PartialFailure(WireModel):
    failed_backends: Annotated[list[FailedBackend], Field(min_length=1)]


class SearchPage(WireModel):
    results: list[SearchResult]
    effective_intent: Omittable[RecallIntent] = None
    next_token: Omittable[str] = None
    partial_failure: Omittable[PartialFailure] = None
