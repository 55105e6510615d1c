"""Turns a write's payload into the memory that it proposes."""

from memwarden.protocol import Json, Memory, MemoryCandidate, MergeHint, WritePayload

from ...clock import format_time
from ...contract.validation import conform
from ...ids import new_key
from ..content import extensions
from ..core.operation import Operation
from .saving import clients_backend_ref
from .screening import screen

_CARRIED_OVER = ("subject", "scope", "source", "confidence", "sensitivity", "retention_policy", "ttl_seconds")
_ASSERTION_MODES = {"confirmation": "confirmed", "derived": "derived"}


def merge_hint_of(payload: WritePayload) -> MergeHint | None:
    """The payload's hint outranks the candidate's, field by field."""
    own = payload.candidate.merge_hint if payload.candidate else None
    if own and payload.merge_hint:
        return own.model_copy(update=payload.merge_hint.to_wire())
    return payload.merge_hint or own


def proposed_memory(op: Operation, payload: WritePayload, hint: MergeHint | None) -> Memory:
    if payload.candidate:
        memory = conform(Memory, _from_candidate(op, payload.candidate), "candidate")
    else:
        assert payload.memory is not None
        memory = payload.memory
    changes: Json = {}
    if memory.backend_ref:
        changes["backend_ref"] = clients_backend_ref(op, memory.backend_ref)
    extensions.check_extensions(memory.extensions or {})
    if hint and (keys := hinted_extensions(hint)):
        changes["extensions"] = {**(memory.extensions or {}), **keys}
    return screen(op, memory.model_copy(update=changes) if changes else memory)


def hinted_extensions(hint: MergeHint) -> Json:
    hinted = {
        extensions.DEDUPE_KEY: hint.dedupe_key,
        extensions.CONFLICT_KEY: hint.conflict_key,
        extensions.SOURCE_PRIORITY: hint.source_priority,
        extensions.REINFORCEMENT: hint.reinforcement_weight,
    }
    return {key: value for key, value in hinted.items() if value is not None}


def _from_candidate(op: Operation, candidate: MemoryCandidate) -> Json:
    given = candidate.to_wire()
    evidence = given.get("source_evidence", [])
    named = {extensions.CANDIDATE_ID: candidate.candidate_id} if candidate.candidate_id else {}
    return {
        **{name: given[name] for name in _CARRIED_OVER if name in given},
        **({"confirmed_by_user": True} if candidate.candidate_kind == "confirmation" else {}),
        "memory_id": f"mem_{new_key()}",
        "created_at": format_time(op.now),
        "type": candidate.proposed_type,
        "content": {**given.get("content", {}), "statement": candidate.statement},
        "assertion_mode": _ASSERTION_MODES.get(candidate.candidate_kind, "asserted"),
        "asserted_by": {"kind": "agent", "id": op.caller.context.actor_agent},
        "evidence": evidence,
        "evidence_refs": list(dict.fromkeys(item["ref"] for item in evidence)),
        "extensions": {**given.get("extensions", {}), **named},
    }
