from memwarden.protocol import AccessDecision, PolicyContext
from memwarden_gateway.ledger.audit.events import Event
from memwarden_gateway.ledger.commits import Change

from ..support.agents import user


def event(recorded_at=0, decision="allow", subject="ana", operation="get", **fields):
    return Event(
        **dict.fromkeys(("role", "credential", "policy_version", "backend", "request_id", "target"), "x"),
        operation=operation,
        recorded_at=recorded_at,
        action="read",
        context=PolicyContext(actor_agent="x", acting_for_subject=user(subject), requested_action="read"),
        decision=AccessDecision(decision=decision, reason_code="because", applied_rules=[], return_mode="raw"),
        **fields,
    )


def record(gateway, events, tenant="acme"):
    gateway.run(gateway.gateway.services.ledger.commit(Change(tenant, events=list(events))))
