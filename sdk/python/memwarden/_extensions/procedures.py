"""Procedures that are stored as state machines."""

from __future__ import annotations

from collections.abc import Sequence

from .._calling import Calling, Context, Reply
from .._requests import without_none
from .._steps import operation
from ..protocol import _procedures
from ..protocol._procedures import ProcedureState, ReplayResult


class ProcedureOperations(Calling):
    @operation
    def step_procedure(
        self,
        policy_context: Context,
        memory_id: str,
        trigger: str,
        *,
        if_state: str | None = None,
        request_id: str | None = None,
    ) -> Reply[ProcedureState]:
        """Fire a trigger and store the new state. With `if_state`, only from that state."""
        payload = without_none(memory_id=memory_id, trigger=trigger, if_state=if_state)
        return self._call(_procedures.STEP, policy_context, payload, request_id)

    @operation
    def replay_procedure(
        self, policy_context: Context, memory_id: str, triggers: Sequence[str], *, request_id: str | None = None
    ) -> Reply[ReplayResult]:
        """Follow triggers from the initial state. Nothing is stored."""
        payload = {"memory_id": memory_id, "triggers": triggers}
        return self._call(_procedures.REPLAY, policy_context, payload, request_id)
