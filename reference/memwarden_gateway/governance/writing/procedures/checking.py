"""Checks the machine in a write or a patch. Whatever else was stored in its place is left alone until it is touched."""

from typing import Any

from memwarden import InvalidObjectError
from memwarden.protocol import Memory

from ....contract.problems import invalid
from ....ledger.memories.catalog import Entry
from ...core.operation import Operation
from ...core.replay import canonical_json
from ..merging import deep_merge
from ..versions import Version
from .machine import FIELD, fsm_of, read_machine

_WHOLE = frozenset(("name", "initial", "states", "transitions", "current"))


def is_shown_raw(op: Operation, entry: Entry) -> bool:
    decision = op.decide("view", entry)
    return decision.decision != "deny" and decision.return_mode == "raw"


async def check_written(op: Operation, memory: Memory, existing: Entry | None, *, is_merged: bool) -> None:
    if (given := fsm_of(memory)) is None:
        return
    if existing is None:
        read_machine(given)
        return
    current = Version(existing, await op.load(existing))
    content = deep_merge(current.memory.content, memory.content) if is_merged else memory.content
    _check_change(op, current, content[FIELD], given if is_merged else None)


def check_patched(op: Operation, current: Version, memory: Memory, patched_content: dict[str, Any]) -> None:
    is_touched = FIELD in patched_content or current.memory.type != memory.type
    if is_touched and (fsm := fsm_of(memory)) is not None:
        _check_change(op, current, fsm, patched_content.get(FIELD, {}))


def _check_change(op: Operation, current: Version, fsm: Any, merged_in: Any) -> None:
    """`merged_in` is the caller's part of `fsm`, where the rest is what was stored."""
    if is_shown_raw(op, current.entry):
        if canonical_json(fsm) != canonical_json(fsm_of(current.memory)):
            read_machine(fsm)
    elif not isinstance(merged_in, dict):
        read_machine(fsm)
    elif not merged_in.keys() >= _WHOLE:
        # Whether a part fits would tell the caller about the rest.
        raise _hidden("must be given whole, with current, by a caller who is not shown it")
    else:
        read_machine(merged_in)
        try:
            read_machine(fsm)
        except InvalidObjectError:
            raise _hidden("cannot be merged with what is stored there; set it to null first") from None


def _hidden(problem: str) -> InvalidObjectError:
    return invalid(f"content.{FIELD}", problem)
