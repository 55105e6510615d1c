"""Keeping a store tidy: pins, consolidation, merging duplicates and expiry by rule."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from ._endpoint import WRITERS, Endpoint
from ._envelope import ErrorCode
from ._finding import Selection
from ._wire import Count, Omittable, Positive, Text, WireModel

SurvivorStrategy: TypeAlias = Literal["keep_canonical", "keep_highest_confidence", "merge_content"]


class PinPayload(WireModel):
    memory_id: Text
    is_pinned: Omittable[bool] = None
    """True unless given."""


class PinResult(WireModel):
    memory_id: Text
    is_pinned: bool


class LeftAlone(WireModel):
    """A memory that a bulk operation selected, and could not change."""

    memory_id: Text
    error_code: ErrorCode
    reason: Text
    message: Text


class ConsolidatePayload(WireModel):
    selection: Omittable[Selection] = None
    """Narrows the caller's short-term memories."""
    promote_only: Omittable[bool] = None
    """Expire nothing. Duplicates are still merged."""
    limit: Omittable[Positive] = None


class ConsolidateResult(WireModel):
    promoted: list[Text]
    merged: list[Text]
    expired: list[Text]
    waiting_count: Count
    left_alone: list[LeftAlone]
    left_alone_count: Count
    has_more: bool
    """Whether the call stopped at its limit, and should be repeated."""


class MergePayload(WireModel):
    canonical_id: Text
    duplicate_ids: Annotated[list[Text], Field(min_length=1, max_length=1000)]
    strategy: Omittable[SurvivorStrategy] = None
    reason: Omittable[Text] = None


class MergeResult(WireModel):
    memory_id: Text
    """The survivor."""
    merged_ids: list[Text]


class ExpireMatchingPayload(WireModel):
    selection: Selection
    dry_run: Omittable[bool] = None
    reason: Omittable[Text] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None


class ExpireMatchingResult(WireModel):
    memory_ids: list[Text]
    left_alone: list[LeftAlone]
    left_alone_count: Count
    has_more: bool
    next_token: Omittable[Text] = None
    """With `has_more`. A dry run needs it to go on; a real one can also just be repeated."""


class PurgeWithdrawnPayload(WireModel):
    selection: Selection
    """Needs `memory_ids`. Its tests see each memory as they would have while it was active."""
    reason: Omittable[Text] = None


class PurgeWithdrawnResult(WireModel):
    memory_ids: list[Text]
    left_alone: list[LeftAlone]
    """Those that cannot be purged or tested, whether or not they would pass."""


PIN = Endpoint(
    "ext/pin",
    "update",
    PinPayload,
    PinResult,
    "Keep a memory from consolidation and expiry by rule",
    roles=WRITERS,
    example={"memory_id": "mem_1"},
)
CONSOLIDATE = Endpoint(
    "ext/consolidate", "update", ConsolidatePayload, ConsolidateResult, "Settle short-term memories", roles=WRITERS
)
MERGE = Endpoint(
    "ext/merge",
    "update",
    MergePayload,
    MergeResult,
    "Fold duplicates into one memory",
    roles=WRITERS,
    example={"canonical_id": "mem_1", "duplicate_ids": ["mem_2"]},
)
EXPIRE_MATCHING = Endpoint(
    "ext/expire/matching",
    "expire",
    ExpireMatchingPayload,
    ExpireMatchingResult,
    "Expire every memory that a rule selects",
    roles=WRITERS,
    example={"selection": {"confidence_below": 0.2}, "dry_run": True},
)
PURGE_WITHDRAWN = Endpoint(
    "ext/purge/withdrawn",
    "purge",
    PurgeWithdrawnPayload,
    PurgeWithdrawnResult,
    "Purge those of some revoked or deleted memories that pass a test",
    roles=WRITERS,
    example={"selection": {"memory_ids": ["mem_1"]}},
)
ENDPOINTS = (PIN, CONSOLIDATE, MERGE, EXPIRE_MATCHING, PURGE_WITHDRAWN)
