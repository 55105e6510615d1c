"""Payloads and replies of the operations on one memory."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from ._envelope import ErrorObject
from ._memory import Memory, MemoryCandidate, MergeHint, RedactionInfo, ReturnMode, View
from ._wire import Count, Json, Omittable, Text, Timestamp, WireModel, exactly_one_of


class WritePayload(WireModel):
    model_config = ConfigDict(json_schema_extra=exactly_one_of("memory", "candidate"))

    memory: Omittable[Memory] = None
    candidate: Omittable[MemoryCandidate] = None
    merge_hint: Omittable[MergeHint] = None


class WriteResult(View):
    resolution: Text


class BatchPayload(WireModel):
    items: Annotated[list[WritePayload], Field(min_length=1)]


class BatchItemWritten(WriteResult):
    status: Literal["ok"]


class BatchItemFailed(WireModel):
    status: Literal["error"]
    error: ErrorObject
    # MGP lets a failed item carry these too. Memwarden never sends them.
    memory: Omittable[Memory] = None
    return_mode: Omittable[ReturnMode] = None
    redaction_info: RedactionInfo | None = None
    consumable_text: Omittable[Text] = None
    resolution: Omittable[Text] = None


class BatchResult(WireModel):
    results: list[BatchItemWritten | BatchItemFailed]


class GetPayload(WireModel):
    memory_id: Text
    timeout_ms: Omittable[Count] = None


class UpdatePayload(GetPayload):
    patch: Json
    updated_at: Omittable[Timestamp] = None


class TransitionPayload(GetPayload):
    reason: Omittable[str] = None


class ExpirePayload(TransitionPayload):
    expired_at: Omittable[Timestamp] = None


class RevokePayload(TransitionPayload):
    revoked_at: Omittable[Timestamp] = None


class DeletePayload(TransitionPayload):
    deleted_at: Omittable[Timestamp] = None


class PurgePayload(TransitionPayload):
    purged_at: Omittable[Timestamp] = None


class TransitionResult(WireModel):
    memory_id: str
    state: Literal["expired", "revoked", "deleted"]


class PurgeResult(WireModel):
    memory_id: str
    state: Literal["purged"]
    purged_at: Timestamp | None = None
    reason: str | None = None
