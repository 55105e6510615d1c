"""How policy is asked whether a memory's text may leave for a remote model."""

from memwarden.protocol import PolicyContext, Subject

from .hook import EMBED_REMOTELY, AccessRequest, MemoryFacts, PolicyHook


def decides_sending(policy: PolicyHook) -> bool:
    """A policy that allows whatever it has not heard of has not agreed to this."""
    return getattr(policy, "decides_remote_embedding", False) is True


def sending_request(tenant: str, memory: MemoryFacts) -> AccessRequest:
    """Asked in the creator's name and in no setting, so that a write and a later re-index get the same answer."""
    context = PolicyContext.model_construct(
        actor_agent=memory.creator,
        acting_for_subject=Subject.model_construct(kind=memory.subject_kind, id=memory.subject_id),
        requested_action="write",
        tenant_id=tenant,
    )
    return AccessRequest(question=EMBED_REMOTELY, role="agent", tenant=tenant, context=context, memory=memory)
