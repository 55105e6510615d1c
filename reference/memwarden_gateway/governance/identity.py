"""Who is calling, and in which tenant."""

import hmac
from dataclasses import dataclass
from hashlib import sha256

from memwarden import MGPError, PolicyDeniedError
from memwarden.protocol import PolicyContext

from ..contract.problems import invalid
from ..policy import Role
from ..settings import Settings

DEFAULT_TENANT = "default"


@dataclass(frozen=True)
class Identity:
    credential: str
    """Names the credential in the audit log. It is not the secret."""
    role: Role | None
    """None for a caller who is turned away."""


ANONYMOUS = Identity("none", "agent")
UNKNOWN = Identity("invalid", None)
_ADMIN = Identity("admin.key", "admin")


class Keyring:
    def __init__(self, settings: Settings, admin_key: str) -> None:
        keys = [
            (admin_key, _ADMIN),
            (settings.api_key, Identity("api-key", "agent")),
            (settings.bearer_token, Identity("bearer-token", "agent")),
        ]
        self._keys = [(key.encode(), identity) for key, identity in keys if key]
        self._without_key = ANONYMOUS if settings.auth_mode == "off" else UNKNOWN
        self.admin_key_hash = sha256(admin_key.encode()).digest()
        self.other_admins: frozenset[bytes] = frozenset()
        """The hashes of the admin keys of the gateways that share the ledger."""

    def identify(self, key: bytes | None) -> Identity:
        """A wrong key is refused even where none is needed, so that a typo does not silently change a role."""
        if key is None:
            return self._without_key
        for known, identity in self._keys:
            if hmac.compare_digest(known, key):
                return identity
        return _ADMIN if sha256(key).digest() in self.other_admins else UNKNOWN


def unauthenticated() -> PolicyDeniedError:
    message = "A valid credential is required, in X-MGP-API-Key or as a bearer token."
    return PolicyDeniedError(message, {"reason": "unauthenticated"}, status=401)


def tenant_mismatch(claim: str) -> PolicyDeniedError:
    return PolicyDeniedError(f"{claim} names another tenant than the request's.", {"reason": "tenant_mismatch"})


class Caller:
    def __init__(self, identity: Identity, context: PolicyContext, header_tenant: str | None) -> None:
        self.identity = identity
        self.context = context
        self.header_tenant = header_tenant
        self.tenant = header_tenant or context.tenant_id or DEFAULT_TENANT
        self.is_privileged = identity.role in ("admin", "reviewer")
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
            return unauthenticated()
        if settings.require_tenant_header and not self.header_tenant:
            return invalid(settings.tenant_header, "this header is required")
        if self.context.tenant_id not in (None, self.tenant):
            return tenant_mismatch("policy_context.tenant_id")
        return None
