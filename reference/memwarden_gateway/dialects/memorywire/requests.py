"""What memorywire's five operations take. Null means absent, and an unknown field is tolerated."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from memwarden.protocol import Json

from ..nulls import NullIsAbsent

Type: TypeAlias = Literal["semantic", "episodic", "procedural", "emotional"]
Fusion: TypeAlias = Literal["rrf", "max", "weighted"]
Strategy: TypeAlias = Literal["keep_canonical", "keep_highest_confidence", "merge_content"]
Action: TypeAlias = Literal["forget", "archive", "demote"]
Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=256)]
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Id: TypeAlias = Annotated[str, Field(min_length=1)]
Ids: TypeAlias = Annotated[list[Id], Field(max_length=1000)]
Filter: TypeAlias = Annotated[Json, Field(max_length=50)]


class _Fields(NullIsAbsent, BaseModel):
    model_config = ConfigDict(strict=True)


class Request(_Fields):
    agent_id: Name
    user_id: Name | None = None
    """memorywire has none on a merge or an expiry. If one is sent there too, it narrows them."""


class Details(_Fields):
    """What an episodic or an emotional record may add."""

    event_time: int | None = None
    location: str | None = None
    participants: list[str] | None = None
    sentiment: Literal["positive", "negative", "neutral", "mixed"] | None = None
    valence: float | None = Field(default=None, ge=-1, le=1)
    arousal: Share | None = None
    emotion: str | None = None
    target: str | None = None


class Remember(Request, Details):
    type: Type
    content: str = Field(min_length=1)
    metadata: Json | None = None
    confidence: Share = 1.0
    source: str | None = None
    expires_at: int | None = Field(default=None, ge=0)
    approval_required: bool = False


class Recall(Request):
    query: str = Field(min_length=1)
    k: int = Field(default=5, ge=1, le=1000)
    types: list[Type] = []
    hops: int = Field(default=0, ge=0, le=3)
    fusion: Fusion = "rrf"
    filter: Filter = {}
    fresher_than_days: int | None = Field(default=None, ge=0)
    boost: bool = True
    """Our own. When false, each hit lists its `neighbors`, for a router that boosts by itself."""


class Forget(Request):
    ids: Ids = []
    filter: Filter = {}
    hard_delete: bool = False
    reason: str | None = None

    @model_validator(mode="after")
    def _check_scope(self) -> Self:
        if not (self.ids or self.filter):
            raise PydanticCustomError("unscoped", "forget needs ids or a filter")
        if None in self.filter.values():
            raise PydanticCustomError("unscoped", "a null in the filter would match every memory without that field")
        return self


class Merge(Request):
    canonical: Id
    duplicates: Ids = Field(min_length=1)
    strategy: Strategy = "keep_canonical"


class Policy(_Fields):
    # A misspelt condition, if it were ignored, would expire more than was meant.
    model_config = ConfigDict(extra="forbid")

    older_than_days: int | None = Field(default=None, ge=1)
    type: Type | None = None
    confidence_below: Share | None = None
    no_recall_in_days: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _check_scope(self) -> Self:
        if not self.model_fields_set:
            raise PydanticCustomError("unscoped", f"needs at least one of {', '.join(type(self).model_fields)}")
        return self


class Expire(Request):
    policy: Policy
    action: Action = "forget"
