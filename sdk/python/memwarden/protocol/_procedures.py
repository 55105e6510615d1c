"""Procedures: state machines kept in the `content.fsm` of a `procedural_rule`."""

from typing import Annotated

from pydantic import Field

from ._endpoint import WRITERS, Endpoint
from ._wire import Json, Omittable, Text, WireModel

ANY_STATE = "*"
_Name = Annotated[str, Field(min_length=1, max_length=256)]


class ProcedureTransition(WireModel):
    trigger: _Name
    source: _Name
    """A state, or `*` for every state."""
    dest: _Name
    conditions: _Name | list[_Name] | None = None
    unless: _Name | list[_Name] | None = None
    """With `conditions`, labels for the reader. Nothing evaluates them."""


class Procedure(WireModel):
    name: _Name
    initial: _Name
    states: Annotated[list[_Name], Field(min_length=1, max_length=1000)]
    transitions: Annotated[list[ProcedureTransition], Field(max_length=5000)]
    current: _Name | None = None
    """`initial` unless given."""
    metadata: Json | None = None


class StepPayload(WireModel):
    memory_id: Text
    trigger: _Name
    if_state: Omittable[_Name] = None
    """Fire only from this state."""


class ProcedureState(WireModel):
    memory_id: Text
    state: Text
    available_triggers: list[Text]


class ReplayPayload(WireModel):
    memory_id: Text
    triggers: Annotated[list[_Name], Field(max_length=10_000)]


class ReplayResult(ProcedureState):
    path: list[Text]
    """`initial`, then the state after each trigger."""


STEP = Endpoint(
    "ext/procedure/step",
    "update",
    StepPayload,
    ProcedureState,
    "Fire a trigger, and store the procedure's new state",
    roles=WRITERS,
    example={"memory_id": "mem_1", "trigger": "start"},
)
REPLAY = Endpoint(
    "ext/procedure/replay",
    "read",
    ReplayPayload,
    ReplayResult,
    "Follow triggers from a procedure's initial state, storing nothing",
    roles=WRITERS,
    example={"memory_id": "mem_1", "triggers": ["start"]},
)
ENDPOINTS = (STEP, REPLAY)
