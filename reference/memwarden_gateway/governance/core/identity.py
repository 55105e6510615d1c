"""Who is calling, and in which tenant."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

from memwarden import MGPError, PolicyDeniedError
from memwarden.protocol import Action, PolicyContext, Subject

from ...contract.problems import invalid
from ...policy import Role
from ...settings import Settings

DEFAULT_TENANT = "default"
NOBODY = "__unknown__"
KEY_ID_PREFIX = "key_"
SECRET_PREFIX = "mwk_"
LAPSED_KEY = "The key has been revoked or has expired."


@dataclass(frozen=True)
class Identity:
    credential: str
    """Names one key or one JWT principal in the audit log. It is not the secret, and holds no subject's id."""
    role: Role | None
    """None for a caller who is turned away."""
    tenant: str | None = None
    agent: str | None = None
    subject: tuple[str, str] | None = None
    """Its kind and id. For each of these three, None leaves the choice to the request."""
    bounds: tuple[tuple[str, str] | None, str | None] = (None, None)
    """The subject and the agent that its client named. A request must keep to them too, and they open nothing."""
    key_id: str | None = None
    """The key that must still work when an operation commits."""
    expires_at: int | None = None
    requests_per_minute: int | None = None
    problem: str | None = None
    """Why it is turned away, where the caller may know."""
    is_veiled: bool = False
    """It is shown no confidential or restricted content, whatever policy allows."""

    @property
    def bindings(self) -> list[str]:
        """Their names. Kept with a request's tenant and policy context, they are enough for `recalled`."""
        return [name for name in ("tenant", "agent", "subject") if getattr(self, name)]

    @staticmethod
    def recalled(
        credential: str, role: Role, tenant: str, context: PolicyContext, bindings: Collection[str]
    ) -> "Identity":
        """The identity behind a request that was kept to be carried out later."""
        acting = context.acting_for_subject
        return Identity(
            credential,
            role,
            tenant=tenant if "tenant" in bindings else None,
            agent=context.actor_agent if "agent" in bindings else None,
            subject=(acting.kind, acting.id) if "subject" in bindings else None,
            key_id=credential if credential.startswith(KEY_ID_PREFIX) else None,
        )

    def as_agent(self) -> "Identity":
        """For calls that a model makes. An auditor would gain by it, and so stays one."""
        return replace(self, role="agent") if self.role in ("admin", "reviewer") else self

    def held_to(self, subject: tuple[str, str] | None, agent: str | None) -> "Identity":
        """Adds the bindings that it lacks. Beside a credential's subject, an agent would open that agent's memories."""
        if self.role != "agent" or self.subject:
            return replace(self, bounds=(subject, agent))
        return replace(self, subject=subject, agent=self.agent or agent, bounds=(subject, agent))

    def lapsed(self, problem: str = LAPSED_KEY) -> "Identity":
        return Identity(self.credential, None, tenant=self.tenant, problem=problem)


ANONYMOUS = Identity("none", "agent")
UNKNOWN = Identity("invalid", None)
ADMIN = Identity("admin.key", "admin")


@cache
def no_context(action: Action) -> PolicyContext:
    """Stands in the audit log for a caller who gave no policy context, or is not believed."""
    return PolicyContext(
        actor_agent=NOBODY, acting_for_subject=Subject(kind="custom", id=NOBODY), requested_action=action
    )


def unauthenticated(problem: str | None = None) -> PolicyDeniedError:
    message = problem or "A valid credential is required, in X-MGP-API-Key or as a bearer token."
    return PolicyDeniedError(message, {"reason": "unauthenticated"}, status=401)


def tenant_mismatch(claim: str) -> PolicyDeniedError:
    return PolicyDeniedError(f"{claim} names another tenant than the request's.", {"reason": "tenant_mismatch"})


class Caller:
    def __init__(self, identity: Identity, context: PolicyContext, header_tenant: str | None) -> None:
        self.identity = identity
        self.context = context
        self.header_tenant = header_tenant
        self.tenant = identity.tenant or header_tenant or context.tenant_id or DEFAULT_TENANT
        self.is_privileged = identity.role in ("admin", "reviewer") and identity.subject is None
        """Whether it reaches every subject of the tenant."""
        named: list[tuple[str, str | None]]
        if identity.subject:
            # Nothing vouches for the agent, session or task that such a caller names, so they open nothing.
            named = [identity.subject, ("agent", identity.agent)]
        else:
            named = [
                (context.acting_for_subject.kind, context.acting_for_subject.id),
                ("agent", context.actor_agent),
                ("session", context.session_id),
                ("task", context.task_id),
            ]
        self.subjects = list({(kind, name): None for kind, name in named if name})
        """The kind and id of each subject whose private memories are this caller's."""

    def binding(self, retention_policy: str | None) -> str | None:
        """What a memory with this retention policy is tied to when this caller writes it."""
        if retention_policy == "session_bound" and self.context.session_id:
            return f"session:{self.context.session_id}"
        if retention_policy == "task_bound" and self.context.task_id:
            return f"task:{self.context.task_id}"
        return None

    def refusal(self, settings: Settings) -> MGPError | None:
        """Why this caller is not let in, if it is not."""
        if self.identity.role is None:
            return unauthenticated(self.identity.problem)
        if settings.require_tenant_header and not self.header_tenant:
            return invalid(settings.tenant_header, "this header is required")
        if self.header_tenant not in (None, self.tenant):
            return tenant_mismatch(settings.tenant_header)
        if self.context.tenant_id not in (None, self.tenant):
            return tenant_mismatch("policy_context.tenant_id")
        return None

    def overclaim(self) -> MGPError | None:
        """What the policy context claims beyond its credential, if anything."""
        identity, acting = self.identity, self.context.acting_for_subject
        for subject, agent in ((identity.subject, identity.agent), identity.bounds):
            if subject and subject != (acting.kind, acting.id):
                return _beyond_credential("acting_for_subject", "subject")
            if agent and agent != self.context.actor_agent:
                return _beyond_credential("actor_agent", "agent")
            if agent and not identity.subject and acting.kind == "agent" and acting.id != agent:
                return _beyond_credential("acting_for_subject", "agent")
        return None


def _beyond_credential(field: str, binding: str) -> PolicyDeniedError:
    message = f"policy_context.{field} names another {binding} than the one that the credential is bound to."
    return PolicyDeniedError(message, {"reason": f"{binding}_mismatch", "field": f"policy_context.{field}"})
