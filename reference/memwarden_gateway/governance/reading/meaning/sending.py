"""Whether a memory's text may leave for a remote model."""

import structlog

from ....policy import MemoryFacts, PolicyHook
from ....policy.embedding import decides_sending, sending_request

log = structlog.get_logger()


def may_send(policy: PolicyHook, tenant: str, memory: MemoryFacts) -> bool:
    if not decides_sending(policy):
        return False
    try:
        decision = policy.decide(sending_request(tenant, memory))
        return decision.decision == "allow" and decision.return_mode == "raw"
    except Exception as error:
        log.error("the policy hook failed", cause=type(error).__name__)
        return False
