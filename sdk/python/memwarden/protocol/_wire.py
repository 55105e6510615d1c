"""The building blocks of the wire models, and how each maps to JSON Schema."""

from datetime import datetime
from functools import partial
from operator import is_
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

T = TypeVar("T")


class _NotNullOnTheWire:
    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        # Handing over the inner schema instead would skip its own keywords, such as `uniqueItems`.
        (not_null,) = (choice for choice in handler(schema)["anyOf"] if choice != {"type": "null"})
        return dict(not_null)


def as_integer(value: object) -> object:
    # JSON Schema counts 1e30 as an integer, but Pydantic converts floats only up to 64 bits.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_rfc3339(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else value


Json: TypeAlias = dict[str, Any]
# MGP lets most optional fields be absent but not null, so None means "leave it out".
Omittable: TypeAlias = Annotated[T | None, _NotNullOnTheWire(), Field(exclude_if=partial(is_, None))]
Text: TypeAlias = Annotated[str, Field(min_length=1)]
# Kept as text, so that a time comes back spelled as it was written.
Timestamp: TypeAlias = Annotated[str, Field(json_schema_extra={"format": "date-time"}), BeforeValidator(_as_rfc3339)]
Integer: TypeAlias = Annotated[int, BeforeValidator(as_integer)]
Count: TypeAlias = Annotated[int, Field(ge=0), BeforeValidator(as_integer)]
Positive: TypeAlias = Annotated[int, Field(ge=1), BeforeValidator(as_integer)]
Confidence: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Distinct: TypeAlias = Annotated[list[T], Field(json_schema_extra={"uniqueItems": True})]
OneOrMore: TypeAlias = Annotated[list[T], Field(min_length=1, json_schema_extra={"uniqueItems": True})]


def exactly_one_of(*names: str) -> Json:
    return {"oneOf": [{"required": [name]} for name in names]}


class WireModel(BaseModel):
    """A closed MGP object. It also reads like the dictionary that it is on the wire."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    def to_wire(self) -> Json:
        wire: Json = self.__pydantic_serializer__.to_python(self, exclude_unset=True)
        return wire

    def __getitem__(self, name: str) -> Any:
        return self.model_dump(exclude_unset=True, include={name})[name]

    def __contains__(self, name: str) -> bool:
        return name in self.model_dump(exclude_unset=True, include={name})

    def get(self, name: str, default: Any = None) -> Any:
        return self.model_dump(exclude_unset=True, include={name}).get(name, default)
