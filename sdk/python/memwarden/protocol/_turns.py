"""A search that also returns the turns of conversation around each result."""

from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, Field

from ._memory import View
from ._search import PartialFailure, RecallIntent, SearchPayload, SearchResult
from ._wire import Omittable, WireModel, as_integer

TurnCount: TypeAlias = Annotated[int, Field(ge=0, le=10), BeforeValidator(as_integer)]


class TurnSearchPayload(SearchPayload):
    """A search, and how many turns to return on either side of each episode that it finds."""

    turns_before: Omittable[TurnCount] = None
    turns_after: Omittable[TurnCount] = None


class TurnSearchResult(SearchResult):
    """A result, the named shares of its score, and the turns around it, oldest first."""

    score_parts: dict[str, float]
    before: list[View]
    after: list[View]


class TurnSearchPage(WireModel):
    """`turns_truncated` says that turns were left out to keep the reply within its size limit."""

    results: list[TurnSearchResult]
    turns_truncated: bool
    effective_intent: Omittable[RecallIntent] = None
    next_token: Omittable[str] = None
    partial_failure: Omittable[PartialFailure] = None
