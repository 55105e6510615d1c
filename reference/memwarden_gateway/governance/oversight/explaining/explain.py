"""Says which policy is in force, and what it would decide for another caller."""

from memwarden.protocol._explaining import ExplainPayload, PolicyExplanation, PolicyStatus, PolicyStatusQuery

from ....contract.problems import invalid
from ....ledger.memories.catalog import Entry
from ....policy.explaining import Unanswerable, explain
from ....policy.hook import EMBED_REMOTELY
from ....policy.reloading import PolicyFile
from ...core import reach
from ...core.identity import Caller, Identity, tenant_mismatch
from ...core.operation import Operation

_READING = ("view", "read_history")


async def policy_status(op: Operation, _: PolicyStatusQuery | None = None) -> PolicyStatus:
    op.event.is_for_subject = False
    op.require("explain")
    source = op.services.policy
    return PolicyStatus(version=op.policy.version, problem=source.problem if isinstance(source, PolicyFile) else None)


async def explain_decision(op: Operation, payload: ExplainPayload) -> PolicyExplanation:
    status = await policy_status(op)
    if payload.caller.tenant_id not in (None, op.tenant):
        raise tenant_mismatch("payload.caller.tenant_id")
    entry = await op.existing_entry(payload.memory_id, to_change=False) if payload.memory_id else None
    if entry:
        reach.require_findable(op.caller, entry)
    try:
        explanation = explain(op.policy, status, payload, op.tenant, entry)
    except Unanswerable as error:
        raise invalid(f"payload.{error.field}", error.problem) from None
    if entry and payload.question != EMBED_REMOTELY:
        explanation.within_reach = _is_within_reach(op, payload, entry)
    return explanation


def _is_within_reach(op: Operation, payload: ExplainPayload, entry: Entry) -> bool:
    imagined = Caller(Identity("imagined", payload.role or "agent"), payload.caller, op.tenant)
    return reach.can_find(imagined, entry) and (payload.question in _READING or reach.can_change(imagined, entry))
