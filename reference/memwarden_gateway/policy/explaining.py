"""Puts an imagined request to a policy. The gateway and the offline command both answer with this."""

from dataclasses import dataclass

from memwarden.protocol import PolicyContext
from memwarden.protocol._explaining import ExplainPayload, PolicyExplanation, PolicyStatus

from .cedar import CedarPolicy
from .embedding import decides_sending, sending_request
from .hook import EMBED_REMOTELY, TENANT_QUESTIONS, AccessRequest, MemoryFacts, PolicyHook, denial


class Unanswerable(ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field, self.problem = field, problem


@dataclass(frozen=True)
class _Labels:
    subject_kind: str
    subject_id: str
    creator: str
    type: str = "semantic_fact"
    scope: str = "user"
    sensitivity: str = "internal"
    retention_policy: str = ""
    source_kind: str = "chat"


def explain(
    policy: PolicyHook, status: PolicyStatus, asked: ExplainPayload, tenant: str, stored: MemoryFacts | None = None
) -> PolicyExplanation:
    is_about_tenant = asked.question in TENANT_QUESTIONS
    if is_about_tenant and (asked.memory_id or asked.labels):
        raise Unanswerable("question", f"{asked.question} concerns no single memory, so it takes no id or labels")
    if asked.memory_id and asked.labels:
        raise Unanswerable("labels", "cannot go with memory_id, since that memory has its own")
    if asked.findings and asked.question not in ("write", "update"):
        raise Unanswerable("findings", "go only with the questions write and update")
    # As in screening, each kind of personal data also counts as `personal_data`.
    findings = set(asked.findings or ())
    if findings - {"credential", "planted_instruction"}:
        findings.add("personal_data")
    memory = stored or _imagined(asked, asked.caller)
    if asked.question != EMBED_REMOTELY:
        decision = policy.decide(
            AccessRequest(
                question=asked.question,
                role=asked.role or "agent",
                tenant=tenant,
                context=asked.caller,
                memory=None if is_about_tenant else memory,
                findings=findings,
            )
        )
    elif decides_sending(policy):
        decision = policy.decide(sending_request(tenant, memory))
    else:
        decision = denial("policy_denied", [])
    rules = policy.rules_named(decision.applied_rules) if isinstance(policy, CedarPolicy) else []
    return PolicyExplanation(decision=decision, rules=rules, policy=status)


def _imagined(asked: ExplainPayload, caller: PolicyContext) -> _Labels:
    given = asked.labels.to_wire() if asked.labels else {}
    subject = given.pop("subject", caller.acting_for_subject)
    return _Labels(subject["kind"], subject["id"], **{"creator": caller.actor_agent, **given})
