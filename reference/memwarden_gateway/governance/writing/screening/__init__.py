"""Replaces credentials in what comes in, and tells policy what else is there."""

from memwarden.protocol import Memory, MergeHint

from ....contract.problems import over_limit
from ...core.operation import Operation
from ...core.services import Services
from .findings import Findings
from .replacing import flattened, matchable_key, replace_credentials


def screen(op: Operation, memory: Memory) -> Memory:
    """Returns the memory as it may be stored. The operation's later questions to policy carry its findings."""
    memory = storable(op.services, memory)
    op.findings = Findings(memory)
    return memory


def storable(services: Services, memory: Memory) -> Memory:
    flat, limit = flattened(memory), services.settings.max_memory_bytes
    # Saving would refuse it too, but only after all of it had been searched.
    if len(flat) > limit:
        raise over_limit("memory", "max_memory_bytes", limit, "bytes")
    if services.settings.credentials == "keep":
        return memory
    return replace_credentials(memory, flat, services.ledger.hasher)


def storable_hint(services: Services, hint: MergeHint) -> MergeHint:
    """For a hint that waits with a task. Its keys become what they would in a screened memory."""
    if services.settings.credentials == "keep":
        return hint
    keys = {name: key for name in ("dedupe_key", "conflict_key") if (key := getattr(hint, name))}
    return hint.model_copy(update={name: matchable_key(key, services.ledger.hasher) for name, key in keys.items()})
