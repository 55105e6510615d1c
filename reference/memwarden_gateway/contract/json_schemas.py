"""Generates JSON Schema 2020-12 from the protocol models."""

from functools import cache
from typing import Any, Literal

from pydantic import create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from memwarden.protocol import (
    AuditEvent,
    Capabilities,
    ErrorResponse,
    InitializeRequest,
    InitializeResult,
    Json,
    Memory,
    MGPResponse,
    PolicyContext,
    TaskReply,
    WireModel,
)
from memwarden.protocol._endpoint import Endpoint
from memwarden.protocol._endpoints import ENDPOINTS, TASK_ENDPOINTS
from memwarden.protocol._memory import CONTENT_MODELS
from memwarden.protocol._wire import Text


class Envelope(WireModel):
    request_id: Text
    policy_context: PolicyContext
    payload: Any


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        # Every default is None, which stands for "absent" and is not a value on the wire.
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        if schema["cls"] is Memory:
            generated["allOf"] = [
                {
                    "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
                    "then": {"properties": {"content": self.generate_inner(content.__pydantic_core_schema__)}},
                }
                for name, content in CONTENT_MODELS.items()
            ]
        return generated

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _title(name: str) -> str:
    return name.title().replace("/", "")


@cache
def request_model(endpoint: Endpoint[Any]) -> type[Envelope]:
    action: Any = Literal[endpoint.action]
    context = create_model(f"{_title(endpoint.action)}Context", __base__=PolicyContext, requested_action=action)
    return create_model(
        f"{_title(endpoint.name)}Request", __base__=Envelope, policy_context=context, payload=endpoint.payload
    )


def reply_model(name: str, result: type[WireModel]) -> type[WireModel]:
    base: Any = MGPResponse.__class_getitem__(result)
    return create_model(f"{_title(name)}Response", __base__=base)


def _prepare() -> None:
    for content in CONTENT_MODELS.values():
        content.model_rebuild()


def schema_of(model: type[WireModel]) -> Json:
    """A schema that stands alone."""
    _prepare()
    schema = model.model_json_schema(schema_generator=_Generator)
    # Their order would otherwise depend on which models this process has used.
    definitions = dict(sorted(schema.pop("$defs", {}).items()))
    return {"$schema": _Generator.schema_dialect, **schema, "$defs": definitions}


def shared_definitions(models: list[type[WireModel]], ref_template: str) -> Json:
    _prepare()
    pairs: list[tuple[type[WireModel], Literal["validation"]]] = [(model, "validation") for model in models]
    definitions: Json = models_json_schema(pairs, ref_template=ref_template, schema_generator=_Generator)[1]["$defs"]
    return dict(sorted(definitions.items()))


def published_models() -> dict[str, type[WireModel]]:
    """Each file of `schemas/`, by the start of its name."""
    models: dict[str, type[WireModel]] = {
        "memory": Memory,
        "audit-event": AuditEvent,
        "error.response": ErrorResponse,
        "capabilities.response": Capabilities,
        "initialize.request": InitializeRequest,
        "initialize.response": reply_model("initialize", InitializeResult),
    }
    for endpoint in ENDPOINTS:
        stem = endpoint.name.replace("/", "-")
        models[f"{stem}.request"] = request_model(endpoint)
        result: Any = endpoint.result | TaskReply if endpoint.can_be_task else endpoint.result
        models[f"{stem}.response"] = reply_model(endpoint.name, result)
    for endpoint in TASK_ENDPOINTS:
        stem = endpoint.name.replace("/", "-")
        models[f"{stem}.request"] = endpoint.payload
        models[f"{stem}.response"] = reply_model(endpoint.name, endpoint.result)
    return models
