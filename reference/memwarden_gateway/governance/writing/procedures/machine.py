"""A state machine's rules. These are pure functions, and no error quotes a name from the machine."""

from collections import defaultdict
from typing import Any

from pydantic import ValidationError

from memwarden.protocol import Memory
from memwarden.protocol._procedures import ANY_STATE, Procedure

from ....contract.problems import field_path, invalid

FIELD = "fsm"
_AT = ("content", FIELD)
_UNDECLARED = "is not one of the machine's states"
_NOT_LABELS = "must be a label or a list of labels, each of 1 to 256 characters and without a dot"
_GUARDS = ("conditions", "unless")
_PLAINER = {"missing": "is required", "extra_forbidden": "is not a known field", "model_type": "must be an object"}


def fsm_of(memory: Memory) -> Any:
    """What stands where a machine would, checked or not. None if nothing does."""
    return memory.content.get(FIELD) if memory.type == "procedural_rule" else None


def read_machine(fsm: Any) -> Procedure:
    """Raises `InvalidObjectError`, naming the first place that is wrong."""
    machine = _shaped(fsm)
    states = set(machine.states)
    if ANY_STATE in states:
        raise _wrong("cannot be *, which stands for every state", "states", machine.states.index(ANY_STATE))
    for field, state in (("initial", machine.initial), ("current", state_of(machine))):
        if state not in states:
            raise _wrong(_UNDECLARED, field)
    sources: dict[str, set[str]] = defaultdict(set)
    for place, transition in enumerate(machine.transitions):
        source, taken = transition.source, sources[transition.trigger]
        if source != ANY_STATE and source not in states:
            raise _wrong(_UNDECLARED, "transitions", place, "source")
        if transition.dest not in states:
            raise _wrong(_UNDECLARED, "transitions", place, "dest")
        if taken and (source == ANY_STATE or taken & {source, ANY_STATE}):
            raise _wrong("has the same trigger as an earlier transition from the same state", "transitions", place)
        taken.add(source)
        for field in _GUARDS:
            # Some runners, given such a machine, would import and call a dotted name.
            if "." in "".join(getattr(transition, field) or ()):
                raise _wrong(_NOT_LABELS, "transitions", place, field)
    return machine


def state_of(machine: Procedure) -> str:
    return machine.current or machine.initial


def triggers_from(machine: Procedure, state: str) -> list[str]:
    return [each.trigger for each in machine.transitions if each.source in (state, ANY_STATE)]


def follow(machine: Procedure, start: str, triggers: list[str]) -> list[str]:
    """`start`, then the state after each trigger. It stops short at one that does not apply."""
    moves = {(each.source, each.trigger): each.dest for each in machine.transitions}
    path = [start]
    for trigger in triggers:
        if not (reached := moves.get((path[-1], trigger)) or moves.get((ANY_STATE, trigger))):
            break
        path.append(reached)
    return path


def _shaped(fsm: Any) -> Procedure:
    try:
        return Procedure.model_validate(fsm)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
    place = problem["loc"][:3]
    if place[2:] and place[2] in _GUARDS:
        raise _wrong(_NOT_LABELS, *place)
    raise _wrong(_PLAINER.get(problem["type"], problem["msg"]), *place)


def _wrong(problem: str, *place: str | int) -> Exception:
    return invalid(field_path([*_AT, *place]), problem)
