"""The get operation."""

from memwarden.protocol import AccessDecision, GetPayload

from ..content.stored_form import wire_form
from ..core import reach
from ..core.operation import Operation
from ..core.pacing import next_stage
from ..core.views import Rendered


async def get(op: Operation, payload: GetPayload) -> Rendered:
    entry = await op.existing_entry(payload.memory_id, to_change=False)
    reach.require_findable(op.caller, entry)
    decision = op.require("view", entry)
    await next_stage()
    view = op.show_on_wire(entry, await op.load_as(wire_form, entry), decision)
    op.rely_on_standing([entry])
    if view["return_mode"] != decision.return_mode:
        op.event.decision = AccessDecision(
            decision="redact",
            reason_code=view["redaction_info"].get("reason_code") or decision.reason_code,
            applied_rules=decision.applied_rules,
            return_mode=view["return_mode"],
        )
    return Rendered(**view)
