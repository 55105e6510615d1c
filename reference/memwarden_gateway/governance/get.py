"""The get operation."""

from memwarden.protocol import AccessDecision, GetPayload, View

from . import reach
from .operation import Operation


async def get(op: Operation, payload: GetPayload) -> View:
    entry = await op.existing_entry(payload.memory_id, to_change=False)
    reach.require_findable(op.caller, entry)
    decision = op.require("view", entry)
    view = op.show(entry, await op.load(entry), decision)
    op.rely_on_standing([entry])
    if view.return_mode != decision.return_mode and view.redaction_info:
        op.event.decision = AccessDecision(
            decision="redact",
            reason_code=view.redaction_info.reason_code or decision.reason_code,
            applied_rules=decision.applied_rules,
            return_mode=view.return_mode,
        )
    return view
