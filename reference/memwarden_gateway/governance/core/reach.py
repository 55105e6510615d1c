"""Which memories of its tenant a caller can reach. This is structure, not policy: no rule can widen it."""

from memwarden import MemoryNotFoundError, ScopeViolationError

from ...ledger.hashing import Hasher
from ...ledger.memories.catalog import Entry
from ...policy.hook import MemoryFacts
from .identity import Caller

SHARED_SCOPES = ("org", "shared_team")


def private_partition(hasher: Hasher, tenant: str, kind: str, subject_id: str) -> str:
    return hasher.digest("partition", tenant, kind, subject_id).hex()


def shared_partition(hasher: Hasher, tenant: str) -> str:
    return hasher.digest("partition", tenant).hex()


def partitions_of(hasher: Hasher, caller: Caller) -> list[str]:
    """Those that the caller reaches as an agent."""
    private = [private_partition(hasher, caller.tenant, *subject) for subject in caller.subjects]
    return [*private, shared_partition(hasher, caller.tenant)]


def subject_hash(hasher: Hasher, tenant: str, kind: str, subject_id: str) -> bytes:
    return hasher.digest("subject", tenant, kind, subject_id)


def subjects_by_hash(hasher: Hasher, caller: Caller) -> dict[bytes, tuple[str, str]]:
    return {subject_hash(hasher, caller.tenant, *subject): subject for subject in caller.subjects}


def acts_for(caller: Caller, kind: str, subject_id: str) -> bool:
    return (kind, subject_id) in caller.subjects or caller.is_privileged


def is_within_binding(caller: Caller, bound_to: str | None) -> bool:
    if bound_to is None or caller.is_privileged:
        return True
    return bound_to in (caller.binding("session_bound"), caller.binding("task_bound"))


def is_in_scope_as_agent(caller: Caller, entry: MemoryFacts) -> bool:
    return entry.scope in SHARED_SCOPES or (entry.subject_kind, entry.subject_id) in caller.subjects


def is_in_scope(caller: Caller, entry: MemoryFacts) -> bool:
    return caller.is_privileged or is_in_scope_as_agent(caller, entry)


def can_find(caller: Caller, entry: Entry, with_own_writes: bool = False) -> bool:
    """`with_own_writes` is the one way for an agent to work across its users."""
    is_own = with_own_writes and caller.identity.subject is None and entry.creator == caller.context.actor_agent
    # An admin who asks for its own writes does not mean everyone else's too.
    is_reached = is_in_scope_as_agent(caller, entry) if with_own_writes else is_in_scope(caller, entry)
    return (is_own or is_reached) and is_within_binding(caller, entry.bound_to)


def can_change(caller: Caller, entry: Entry) -> bool:
    is_creator = entry.scope in SHARED_SCOPES and entry.creator == caller.context.actor_agent
    # An agent serves many people, so a credential for one of them has no say over all that it created.
    return (is_creator and caller.identity.subject is None) or acts_for(caller, entry.subject_kind, entry.subject_id)


def require_findable(caller: Caller, entry: Entry) -> None:
    if not is_in_scope(caller, entry):
        raise other_subject()
    if not is_within_binding(caller, entry.bound_to):
        raise not_found(entry.memory_id)


def require_changeable(caller: Caller, entry: Entry) -> None:
    if not is_in_scope(caller, entry):
        raise other_subject()
    if not can_change(caller, entry):
        message = "A shared memory can be changed only for its subject, or by the agent that created it."
        raise ScopeViolationError(message, {"reason": "not_subject_or_creator"})


def other_subject() -> ScopeViolationError:
    message = "The memory is private to a subject that the policy context does not name."
    return ScopeViolationError(message, {"reason": "other_subject"})


def not_found(memory_id: str) -> MemoryNotFoundError:
    return MemoryNotFoundError(f"No memory has the id {memory_id!r}.", {"reason": "not_found", "memory_id": memory_id})
