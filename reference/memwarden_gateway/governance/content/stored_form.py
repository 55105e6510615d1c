"""The body in which one version of a memory is stored."""

from typing import Literal

from pydantic_core import from_json

from memwarden.protocol import Json, Memory, WireModel


class _StoredVersion(WireModel):
    format: Literal[1]
    memory: Memory


def encode(memory: Memory) -> str:
    return f'{{"format":1,"memory":{memory.__pydantic_serializer__.to_json(memory, exclude_unset=True).decode()}}}'


def decode(body: str) -> Memory:
    return _StoredVersion.model_validate_json(body).memory


def wire_form(body: str) -> Json:
    """`decode`, without the cost of a model. Only for a body whose hash has been checked."""
    memory: Json = from_json(body)["memory"]
    return memory
