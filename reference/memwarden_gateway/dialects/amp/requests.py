"""What each verb takes. Types are strict, and null stands for a field that is left out."""

from datetime import UTC
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, model_validator
from pydantic_core import PydanticCustomError

from memwarden.protocol import Json

from ...clock import read_iso_time
from ...contract.problems import first_problem

MOST_PREDICATES = 32
MOST_ENTRIES = 1000
LONGEST_IMPORTED_ID = 480

Status: TypeAlias = Literal["active", "pinned", "archived"]
KnownSource: TypeAlias = Literal["direct", "user_stated", "inferred", "external"]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise PydanticCustomError("blank", "must not be empty")
    return text


def _with_offset(text: str) -> str:
    try:
        return read_iso_time(text).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        raise PydanticCustomError("time", "is not an ISO 8601 time") from None


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


Id: TypeAlias = Annotated[str, Field(min_length=1)]
Words: TypeAlias = Annotated[str, AfterValidator(_not_blank)]
Time: TypeAlias = Annotated[str, AfterValidator(_with_offset)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    _NEVER_NULL: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise PydanticCustomError("object", "must be a JSON object")
        optional = cls.model_fields.keys() - cls._NEVER_NULL
        return {name: value for name, value in given.items() if value is not None or name not in optional}


class ScopeKeys(Strict):
    """Needs at least one of agent_id, user_id, group_id and workspace_id."""

    agent_id: Id | None = None
    user_id: Id | None = None
    group_id: Id | None = None
    workspace_id: Id | None = None
    session_id: Id | None = None
    app_id: Id | None = None
    org_id: Id | None = None


class Scoped(Strict):
    scope: ScopeKeys | None = None
    agent_id: str | None = Field(default=None, description="Stands for the scope {agent_id} when scope is absent.")


class Predicate(Strict):
    key: Id = Field(description="One key of the metadata. A dot is part of its name.")
    operator: Literal["eq", "ne", "gt", "gte", "lt", "lte", "in", "contains"]
    value: Any = Field(description="A string, number or boolean. For `in`, an array of those.")

    @model_validator(mode="after")
    def _check_shape(self) -> "Predicate":
        if self.operator != "in" and not _is_scalar(self.value):
            raise PydanticCustomError("shape", "value must be a string, a number or a boolean")
        if self.operator == "in" and not (isinstance(self.value, list) and all(map(_is_scalar, self.value))):
            raise PydanticCustomError("shape", "in needs an array of strings, numbers or booleans as its value")
        return self


class Filters(Strict):
    status: Status | None = Field(default=None, description="Without it, active and pinned memories.")
    source: str | None = None
    timestamp_after: Time | None = None
    timestamp_before: Time | None = None
    metadata_filters: Annotated[list[Predicate], Field(max_length=MOST_PREDICATES)] | None = None
    visibility: str | None = Field(default=None, description="From AMP 1.0. It filters nothing.")


class Entry(Strict):
    content: Words
    source: KnownSource = "direct"
    force: bool = False
    metadata: Json | None = None

    _NEVER_NULL = ("force",)


class Encode(Scoped):
    content: Words
    source: str = Field(default="direct", description="A label, such as direct, user_stated, inferred or external.")
    force: bool = Field(default=False, description="Store it even if the scope already holds it.")
    metadata: Json | None = Field(default=None, description="At most 64 KiB as JSON.")
    private: bool | None = Field(default=None, description="From AMP 1.0. It is echoed, and restricts nothing.")


_ENTRY_SCHEMA = {
    "type": "object",
    "properties": {
        "content": {"type": "string"},
        "source": {"type": "string", "enum": list(get_args(KnownSource))},
        "force": {"type": "boolean"},
        "metadata": {"type": "object"},
    },
    "required": ["content"],
    "additionalProperties": False,
}


class BatchEncode(Scoped):
    # Each is read as an `Entry` later, so that a bad one fails alone.
    entries: list[Annotated[Any, WithJsonSchema(_ENTRY_SCHEMA)]] = Field(max_length=MOST_ENTRIES)


class Recall(Scoped):
    query: Words
    top_k: int = Field(default=10, ge=0)
    filters: Filters | None = None


class ById(Scoped):
    id: Id


class Update(ById):
    content: Words | None = None
    metadata: Json | None = None
    metadata_mode: Literal["merge", "replace"] = Field(default="merge", description="In a merge, null removes a key.")


class Consolidate(Scoped):
    depth: Literal["full", "light"] = Field(default="full", description="A light one archives nothing.")


class Export(Scoped):
    filters: Filters | None = None
    page_size: int | None = Field(default=None, ge=1)
    cursor: Id | None = None


class Import(Scoped):
    ndjson: str
    on_conflict: Literal["skip", "overwrite", "fail_fast", "fail_atomic"] = "skip"
    scope_remap: Literal["strict", "inherit"] = "strict"


class Row(Strict):
    """One line of MXF."""

    id: Annotated[str, Field(min_length=1, max_length=LONGEST_IMPORTED_ID)]
    content: Words
    timestamp: Time | None = None
    status: Status = "active"
    scope: ScopeKeys | None = None
    source: str = "direct"
    metadata: Json | None = None
    score: float | None = None
    visibility: Literal["private", "shared"] | None = None
    redacted: str | None = None


_ModelT = TypeVar("_ModelT", bound=Strict)


def read(model: type[_ModelT], given: Any, whole: str = "arguments") -> _ModelT:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise first_problem(error, whole, "is not a field that AMP has here") from None
