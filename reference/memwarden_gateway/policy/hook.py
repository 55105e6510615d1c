"""What a policy is asked. Tenant and subject are settled before it is, so no answer can cross them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Final, Literal, Protocol, get_args

from memwarden.protocol import AccessDecision, PolicyContext
from memwarden.protocol._endpoint import Role as Role
from memwarden.protocol._explaining import Finding as Finding
from memwarden.protocol._explaining import Question as Question
from memwarden.protocol._explaining import TenantQuestion

TENANT_QUESTIONS = get_args(TenantQuestion)
EMBED_REMOTELY: Final = "embed_remotely"


class MemoryFacts(Protocol):
    """A memory's labels. Policy is never shown its content."""

    @property
    def type(self) -> str: ...
    @property
    def scope(self) -> str: ...
    @property
    def sensitivity(self) -> str: ...
    @property
    def retention_policy(self) -> str: ...
    @property
    def source_kind(self) -> str: ...
    @property
    def subject_kind(self) -> str: ...
    @property
    def subject_id(self) -> str: ...
    @property
    def creator(self) -> str: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class AccessRequest:
    question: Question | Literal["embed_remotely"]
    """That one is put only to a hook whose `decides_remote_embedding` is True."""
    role: Role
    tenant: str
    context: PolicyContext
    memory: MemoryFacts | None
    """None for a question about the whole tenant, such as `search`."""
    findings: Collection[str] = ()
    """For `write` and `update`, what screening finds in the content. It is worked out when first read."""


class PolicyHook(Protocol):
    @property
    def version(self) -> str:
        """Recorded in each audit event."""

    def decide(self, request: AccessRequest) -> AccessDecision:
        """For `view`, the decision's `return_mode` says how much is shown. An exception denies.

        A denial whose `reason_code` is `review_required` holds a write, update or destruction for review.
        """


def denial(reason: str, rules: list[str]) -> AccessDecision:
    return AccessDecision(decision="deny", reason_code=reason, applied_rules=rules, return_mode="metadata_only")


def in_force(policy: PolicyHook) -> PolicyHook:
    """The policy as it is now. One that is reloaded meanwhile leaves this one as it was."""
    current: PolicyHook = policy.current() if hasattr(policy, "current") else policy
    return current
