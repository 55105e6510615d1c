"""Steps a stored procedure, and replays it."""

from memwarden import InvalidObjectError, PolicyDeniedError
from memwarden.protocol import Memory
from memwarden.protocol._procedures import Procedure, ProcedureState, ReplayPayload, ReplayResult, StepPayload

from ....ledger.memories.catalog import Entry
from ...core import reach
from ...core.operation import Operation
from ...core.refusals import conflict, require_active
from ...core.replay import first_answer, remember_answer, retry_key
from ..update import apply_patch, open_to_update
from .checking import is_shown_raw
from .machine import FIELD, follow, fsm_of, read_machine, state_of, triggers_from


async def step(op: Operation, payload: StepPayload) -> ProcedureState:
    key = retry_key(op, payload, payload.memory_id, None)
    if await first_answer(op, "update", key):
        entry = await op.existing_entry(payload.memory_id, to_change=True)
        machine = _machine_in(op, entry, await op.load(entry))
        return _at(entry, machine, state_of(machine))

    current = await open_to_update(op, payload.memory_id)
    machine = _machine_in(op, *current)
    if payload.if_state not in (None, state_of(machine)):
        raise conflict("if_state_failed", "The procedure is not in the state that if_state names.", current.entry)
    _, *reached = follow(machine, state_of(machine), [payload.trigger])
    if not reached:
        raise _inapplicable("payload.trigger", current.entry)
    await apply_patch(op, current, {"content": {FIELD: {"current": reached[0]}}})
    remember_answer(op, key, payload.memory_id, "updated")
    return _at(current.entry, machine, reached[0])


async def replay(op: Operation, payload: ReplayPayload) -> ReplayResult:
    entry = await op.existing_entry(payload.memory_id, to_change=False)
    reach.require_findable(op.caller, entry)
    op.require("view", entry)
    op.rely_on_standing([entry])
    machine = _machine_in(op, entry, await op.load(entry))
    path = follow(machine, machine.initial, payload.triggers)
    if len(path) <= len(payload.triggers):
        raise _inapplicable(f"payload.triggers[{len(path) - 1}]", entry)
    return ReplayResult(**vars(_at(entry, machine, path[-1])), path=path)


def _machine_in(op: Operation, entry: Entry, memory: Memory) -> Procedure:
    require_active(op, entry)
    if not is_shown_raw(op, entry):
        message = "Only a caller who is shown a procedure raw can step or replay it."
        raise PolicyDeniedError(message, {"reason": "raw_view_required"})
    if (fsm := fsm_of(op.show(entry, memory, op.decide("view", entry)).memory)) is None:
        raise conflict("not_a_procedure", f"The memory is not a procedural_rule with a content.{FIELD}.", entry)
    try:
        return read_machine(fsm)
    except InvalidObjectError as error:
        raise conflict("not_a_procedure", f"The memory holds no valid machine. {error.message}", entry) from None


def _at(entry: Entry, machine: Procedure, state: str) -> ProcedureState:
    return ProcedureState(memory_id=entry.memory_id, state=state, available_triggers=triggers_from(machine, state))


def _inapplicable(field: str, entry: Entry) -> Exception:
    refusal = conflict("trigger_not_available", f"{field}: no transition has this trigger from that state.", entry)
    refusal.details["field"] = field
    return refusal
