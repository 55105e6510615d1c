"""Why policy decides as it does."""

from typing import Any, Literal, TypeAlias

from ._audit import AccessDecision
from ._endpoint import PRIVILEGED, Endpoint, Role
from ._envelope import PolicyContext
from ._memory import MemoryType, Scope, Sensitivity, Subject
from ._wire import Count, Omittable, Positive, Text, WireModel

MemoryQuestion: TypeAlias = Literal[
    "view",
    "write",
    "update",
    "expire",
    "revoke",
    "delete",
    "purge",
    "lower_sensitivity",
    "review",
    "read_history",
    "restore",
]
TenantQuestion: TypeAlias = Literal[
    "search", "read_audit", "export", "manage_keys", "explain", "recover", "subject_access", "erase", "legal_hold"
]
Question: TypeAlias = Literal[MemoryQuestion, TenantQuestion]
Finding: TypeAlias = Literal[
    "credential", "planted_instruction", "personal_data", "email", "phone", "card_number", "iban", "national_id"
]


class MemoryLabels(WireModel):
    """An imagined memory. By default it is the caller's own internal `semantic_fact`, of scope `user`, from a chat."""

    type: Omittable[MemoryType] = None
    scope: Omittable[Scope] = None
    sensitivity: Omittable[Sensitivity] = None
    retention_policy: Omittable[Text] = None
    source_kind: Omittable[Literal["chat", "tool", "document", "human", "system", "external"]] = None
    subject: Omittable[Subject] = None
    creator: Omittable[Text] = None


class ExplainPayload(WireModel):
    """A question that an imagined caller puts to policy, about a stored memory, an imagined one, or the tenant."""

    question: Literal[Question, "embed_remotely"]
    caller: PolicyContext
    role: Omittable[Role] = None
    memory_id: Omittable[Text] = None
    labels: Omittable[MemoryLabels] = None
    findings: Omittable[list[Finding]] = None
    timeout_ms: Omittable[Count] = None


class PolicyStatusQuery(WireModel):
    timeout_ms: Omittable[Count] = None


class PolicyStatus(WireModel):
    """The policy in force. `problem` says why its file, as it is now, was not loaded."""

    version: Text
    problem: Omittable[Text] = None


class PolicyRule(WireModel):
    id: Text
    effect: Literal["permit", "forbid"]
    line: Positive
    text: Text


class PolicyExplanation(WireModel):
    """`within_reach` is given for a stored memory. If it is false, the caller is refused whatever policy says."""

    decision: AccessDecision
    rules: list[PolicyRule]
    policy: PolicyStatus
    within_reach: Omittable[bool] = None


_CALLER = {"actor_agent": "assistant", "acting_for_subject": {"kind": "user", "id": "me"}, "requested_action": "read"}

EXPLAIN = Endpoint(
    "ext/policy/explain",
    "read",
    ExplainPayload,
    PolicyExplanation,
    "Show what policy would decide, and by which rules",
    roles=PRIVILEGED,
    example={"question": "view", "caller": _CALLER, "labels": {"sensitivity": "confidential"}},
)
POLICY_STATUS = Endpoint(
    "ext/policy/status", "read", PolicyStatusQuery, PolicyStatus, "Name the policy in force", roles=PRIVILEGED
)

ENDPOINTS: tuple[Endpoint[Any], ...] = (EXPLAIN, POLICY_STATUS)
