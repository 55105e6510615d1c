"""Listing and searching with filters, across subjects where the caller may."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from ._endpoint import WRITERS, Endpoint
from ._memory import MemoryState, MemoryType, Scope, Sensitivity, Subject, View
from ._search import PartialFailure
from ._turns import TurnCount
from ._wire import Confidence, Count, Omittable, Positive, Text, Timestamp, WireModel

Tier: TypeAlias = Literal["short_term", "long_term"]


class FieldTest(WireModel):
    """A test of a result as the caller would be shown it, so that a hidden field is an absent one."""

    path: Annotated[list[str], Field(min_length=1, max_length=64)]
    """The keys that lead from a result to a value, as in `["memory", "extensions", "crm:team"]`."""
    operator: Literal["eq", "ne", "gt", "gte", "lt", "lte", "in", "contains", "absent"]
    """Each but `absent` fails where the value is missing, or is of another JSON type."""
    value: Any = None


_Tests: TypeAlias = Annotated[list[FieldTest], Field(max_length=100)]


class Selection(WireModel):
    """Which memories are meant. Each field that is given must hold."""

    across: Omittable[Literal["own_writes", "tenant"]] = None
    """`own_writes` adds what this agent created for other subjects. `tenant` is for admins and reviewers."""
    memory_ids: Omittable[Annotated[list[Text], Field(max_length=1000)]] = None
    subject: Omittable[Subject] = None
    scope: Omittable[Scope] = None
    types: Omittable[list[MemoryType]] = None
    sensitivities: Omittable[list[Sensitivity]] = None
    states: Omittable[Annotated[list[MemoryState], Field(min_length=1)]] = None
    """Without it, those that are active and within their validity."""
    creator: Omittable[Text] = None
    tier: Omittable[Tier] = None
    is_pinned: Omittable[bool] = None
    since: Omittable[Timestamp] = None
    until: Omittable[Timestamp] = None
    """With `since`, inclusive bounds on `created_at`."""
    confidence_below: Omittable[Confidence] = None
    not_recalled_after: Omittable[Timestamp] = None
    where: Omittable[_Tests] = None
    where_any: Omittable[Annotated[list[_Tests], Field(min_length=1, max_length=10)]] = None
    """Every test of at least one group."""


class FindPayload(Selection):
    query: Omittable[Text] = None
    """With one the results are ranked, and count as recalled. Without, they are listed by `created_at`, then id."""
    newest_first: Omittable[bool] = None
    with_total: Omittable[bool] = None
    with_purged: Omittable[bool] = None
    turns_before: Omittable[TurnCount] = None
    turns_after: Omittable[TurnCount] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[Text] = None


class FoundMemory(View):
    creator: Text
    state: MemoryState
    version: Positive
    tier: Tier
    is_pinned: bool
    recall_count: Count
    last_recalled_at: Omittable[Timestamp] = None


class FindResult(FoundMemory):
    score: Omittable[float] = None
    backend_origin: Omittable[Text] = None
    explanation: Omittable[Text] = None
    matched_terms: Omittable[list[Text]] = None
    before: Omittable[list[FoundMemory]] = None
    after: Omittable[list[FoundMemory]] = None
    """The nearest turns that the selection also admits, oldest first."""


class FindPage(WireModel):
    results: list[FindResult]
    total: Omittable[Count] = None
    """Of all pages of a list, when asked for."""
    purged_ids: Omittable[list[Text]] = None
    """Those of `memory_ids` that were purged within the caller's reach and not written again, when asked for."""
    turns_truncated: Omittable[bool] = None
    next_token: Omittable[Text] = None
    partial_failure: Omittable[PartialFailure] = None


FIND = Endpoint("ext/find", "search", FindPayload, FindPage, "List or search with filters", roles=WRITERS)
ENDPOINTS = (FIND,)
