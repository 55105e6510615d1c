"""Checks a document against its JSON Schema, formats included, and only then gives it a type."""

from functools import cache
from typing import Any, TypeVar

import jsonschema_rs
from pydantic import ValidationError

from memwarden import InvalidObjectError
from memwarden.protocol import WireModel

from ..clock import is_timestamp
from ..settings import Settings
from .json_schemas import schema_of
from .problems import field_path, invalid
from .values import check_values

ModelT = TypeVar("ModelT", bound=WireModel)


@cache
def validator_of(model: type[WireModel]) -> jsonschema_rs.Validator:
    return jsonschema_rs.Draft202012Validator(
        schema_of(model), validate_formats=True, formats={"date-time": is_timestamp}, mask="the value"
    )


def read_request(model: type[ModelT], document: Any, settings: Settings) -> ModelT:
    check_values(document, settings)
    return conform(model, document)


def conform(model: type[ModelT], document: Any, *at: str) -> ModelT:
    """`at` is where the document stands in the request."""
    validator = validator_of(model)
    if not validator.is_valid(document):
        raise _explain(next(validator.iter_errors(document)), at)
    try:
        typed: ModelT = model.__pydantic_validator__.validate_python(document)
    except ValidationError as error:
        problem = error.errors()[0]
        raise invalid(field_path([*at, *problem["loc"]]), problem["msg"]) from None
    return typed


def _explain(error: jsonschema_rs.ValidationError, at: tuple[str, ...]) -> InvalidObjectError:
    steps: list[str | int] = [*at, *error.instance_path]
    kind = error.kind.as_dict()
    match error.kind.name:
        case "required":
            return invalid(field_path([*steps, kind["property"]]), "is required")
        case "additionalProperties":
            return invalid(field_path([*steps, kind["unexpected"][0]]), "is not a known field")
        case "format":
            return invalid(field_path(steps), "is not an RFC 3339 time with an offset, such as 2026-01-31T09:00:00Z")
        case "enum":
            return invalid(field_path(steps), f"is not one of {', '.join(kind['options'])}")
        case "anyOf" if steps[-1:] != ["payload"]:
            return invalid(field_path(steps), "is neither null nor an RFC 3339 time with an offset")
        case "anyOf":
            return invalid(field_path(steps), "needs query or intent")
        case "oneOf":
            choice = "memory and candidate" if steps else "protocol_version and supported_versions"
            return invalid(field_path(steps), f"needs exactly one of {choice}")
    return invalid(field_path(steps), error.message)
