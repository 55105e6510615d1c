"""Which credentials may call which routes. This is structure, not policy: no rule can widen it."""

from dataclasses import replace
from typing import Any

from memwarden import PolicyDeniedError
from memwarden.protocol import Subject, WireModel
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoint import Endpoint, Role

from ..core.identity import Identity

_AUDIT_READS = (endpoints.AUDIT_QUERY, endpoints.AUDIT_TAIL)
# A backend's account, like the store, is no one tenant's.
_ACROSS_TENANTS = ("ext/tenants", "ext/adopt", "ext/doctor")
# Of the routes that agents cannot call, those that concern only the subject in their payload.
_OF_ONE_SUBJECT = ("ext/subject/export", "ext/subject/erase")
# These keep to the caller's reach by themselves, whatever its role.
_WITHIN_REACH = ("ext/review/list", "ext/review/get", "ext/review/approve", "ext/review/reject")


def roles_of(endpoint: Endpoint[Any]) -> tuple[Role, ...]:
    """An auditor is kept from the operations on memories, whatever the policy."""
    is_on_memories = "memory_id" in endpoint.payload.model_fields or not endpoint.name.startswith("ext/")
    if is_on_memories and "agent" in endpoint.roles and endpoint not in _AUDIT_READS:
        return tuple(role for role in endpoint.roles if role != "auditor")
    return endpoint.roles


_ROLES = {endpoint: roles_of(endpoint) for endpoint in (*endpoints.ENDPOINTS, *endpoints.TASK_ENDPOINTS)}


def route_refusal(endpoint: Endpoint[Any], identity: Identity, payload: WireModel) -> PolicyDeniedError | None:
    roles = _ROLES[endpoint]
    if identity.role not in roles:
        message = f"Only these roles can call {endpoint.path}: {', '.join(roles)}."
        return PolicyDeniedError(message, {"reason": "role_required"})
    if endpoint.name in _ACROSS_TENANTS and identity.tenant is not None:
        message = f"A credential that is bound to one tenant cannot call {endpoint.path}."
        return PolicyDeniedError(message, {"reason": "bound_to_tenant"})
    is_tenant_wide = "agent" not in roles and endpoint.name not in _WITHIN_REACH
    if identity.subject and is_tenant_wide and _subject_of(endpoint, payload) != identity.subject:
        message = f"This call to {endpoint.path} would reach beyond the subject that the credential is bound to."
        return PolicyDeniedError(message, {"reason": "bound_to_subject"})
    return None


def as_admitted(endpoint: Endpoint[Any], identity: Identity) -> Identity:
    """Our own routes show other roles more of a tenant than agents, so one subject's credential is an agent's."""
    if identity.subject is None or "agent" not in endpoint.roles or endpoint.name in _WITHIN_REACH:
        return identity
    # An auditor would gain by it, other than in the audit log.
    is_lowered = endpoint in _AUDIT_READS or (endpoint.name.startswith("ext/") and identity.role != "auditor")
    return replace(identity, role="agent") if is_lowered else identity


def _subject_of(endpoint: Endpoint[Any], payload: WireModel) -> tuple[str, str] | None:
    subject = getattr(payload, "subject", None) if endpoint.name in _OF_ONE_SUBJECT else None
    return (subject.kind, subject.id) if isinstance(subject, Subject) else None
