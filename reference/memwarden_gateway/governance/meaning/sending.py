"""Whether a memory's text may leave for a remote model."""

import structlog

from memwarden.protocol import PolicyContext, Subject

from ...policy import AccessRequest, MemoryFacts, PolicyHook
from ...policy.hook import EMBED_REMOTELY

log = structlog.get_logger()


def decides_sending(policy: PolicyHook) -> bool:
    """A policy that allows whatever it has not heard of has not agreed to this."""
    return getattr(policy, "decides_remote_embedding", False) is True


def may_send(policy: PolicyHook, tenant: str, memory: MemoryFacts) -> bool:
    """Asked in the creator's name and in no setting, so that a write and a later re-index get the same answer."""
    if not decides_sending(policy):
        return False
    context = PolicyContext.model_construct(
        actor_agent=memory.creator,
        acting_for_subject=Subject.model_construct(kind=memory.subject_kind, id=memory.subject_id),
        requested_action="write",
        tenant_id=tenant,
    )
    asked = AccessRequest(question=EMBED_REMOTELY, role="agent", tenant=tenant, context=context, memory=memory)
    try:
        decision = policy.decide(asked)
        return decision.decision == "allow" and decision.return_mode == "raw"
    except Exception as error:
        log.error("the policy hook failed", cause=type(error).__name__)
        return False
