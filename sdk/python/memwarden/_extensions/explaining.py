"""Why policy decides as it does."""

from __future__ import annotations

from .._calling import Calling, Context, Reply, as_payload
from .._steps import operation
from ..protocol import Json
from ..protocol._explaining import EXPLAIN, POLICY_STATUS, ExplainPayload, PolicyExplanation, PolicyStatus


class ExplainingOperations(Calling):
    @operation
    def explain_policy(
        self, policy_context: Context, payload: ExplainPayload | Json, *, request_id: str | None = None
    ) -> Reply[PolicyExplanation]:
        """Return what policy would decide for an imagined caller, and the rules behind it. Needs privilege."""
        return self._call(EXPLAIN, policy_context, as_payload(payload), request_id)

    @operation
    def get_policy_status(self, policy_context: Context, *, request_id: str | None = None) -> Reply[PolicyStatus]:
        """Return the version of the policy in force, and why its file was not loaded, if so. Needs privilege."""
        return self._call(POLICY_STATUS, policy_context, {}, request_id)
