"""Works out a memory's catalog entry: its labels, its times, and keyed hashes in place of its text."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from memwarden.protocol import Memory
from memwarden_adapters.text.analysis import normalise

from ...clock import SECOND, parse_optional_time, parse_time
from ...contract.problems import invalid
from ...ledger.hashing import Hasher
from ...ledger.memories.catalog import Entry
from ..content.extensions import CONFLICT_KEY, DEDUPE_KEY, SOURCE_PRIORITY
from ..content.texts import prompt_text
from . import reach
from .operation import Operation

_LARGEST = 2**62
_BINDING_FIELDS = {"session_bound": "session_id", "task_bound": "task_id"}


class Origin(NamedTuple):
    """What an admin's import restores in place of the importer's own name and session."""

    creator: str | None = None
    bound_to: str | None = None


NO_ORIGIN = Origin()


def describe(op: Operation, memory: Memory, previous: Entry | None = None, origin: Origin = NO_ORIGIN) -> Entry:
    """The entry has no content yet; the content store fills that in."""
    context, tenant, digest = op.caller.context, op.tenant, op.hasher.digest
    subject, extensions = memory.subject, memory.extensions or {}
    kind, subject_id, scope, source = subject.kind, subject.id, memory.scope, memory.source
    partition, subject_hash = _home(op.hasher, tenant, kind, subject_id, scope in reach.SHARED_SCOPES)
    kin = (partition, kind, subject_id, scope, memory.type)
    created_at = parse_time(memory.created_at)
    valid_from, valid_to = _validity(memory)
    statement = _comparable(prompt_text(memory.content))
    slot, value = slot_of(memory)
    return Entry(
        tenant=tenant,
        memory_id=memory.memory_id,
        version=previous.version + 1 if previous else 1,
        first_sequence=previous.first_sequence if previous else 0,
        sequence=0,
        size=0,
        state=previous.state if previous else "active",
        partition=partition,
        backend="",
        handle="",
        subject_kind=kind,
        subject_id=subject_id,
        scope=scope,
        type=memory.type,
        sensitivity=memory.sensitivity or "internal",
        retention_policy=memory.retention_policy or "",
        source_kind=source.kind,
        creator=previous.creator if previous else origin.creator or context.actor_agent,
        writer=context.actor_agent,
        writer_session=context.session_id,
        writer_task=context.task_id,
        bound_to=_binding(op, memory, previous, origin),
        superseded_by=previous.superseded_by if previous else None,
        created_at=created_at,
        updated_at=parse_time(memory.updated_at) if memory.updated_at else created_at,
        stored_at=op.now,
        expires_at=None if memory.ttl_seconds is None else _storable(created_at + memory.ttl_seconds * SECOND),
        valid_from=valid_from,
        valid_to=valid_to,
        source_priority=_storable(extensions[SOURCE_PRIORITY]) if SOURCE_PRIORITY in extensions else None,
        confidence=memory.confidence,
        subject_hash=subject_hash,
        source_hash=digest("source", tenant, source.kind, source.ref),
        body_hash=b"",
        statement_hash=digest("statement", *kin, statement),
        dedupe_hash=digest("dedupe", *kin, extensions[DEDUPE_KEY]) if extensions.get(DEDUPE_KEY) else None,
        slot_hash=digest("slot", partition, kind, subject_id, slot) if slot else None,
        value_hash=digest("value", partition, slot, statement if value is None else value) if slot else None,
    )


@lru_cache(maxsize=1024)
def _home(hasher: Hasher, tenant: str, kind: str, subject_id: str, is_shared: bool) -> tuple[str, bytes]:
    subject_hash = reach.subject_hash(hasher, tenant, kind, subject_id)
    if is_shared:
        return reach.shared_partition(hasher, tenant), subject_hash
    return reach.private_partition(hasher, tenant, kind, subject_id), subject_hash


def _storable(number: int) -> int:
    return max(-_LARGEST, min(number, _LARGEST))


def _comparable(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value, sort_keys=True)
    return " ".join(normalise(value, "NFC").casefold().split())


def slot_of(memory: Memory) -> tuple[str, str | None]:
    """The question that the memory answers, and its answer if it gives one apart from the statement."""
    content = memory.content
    for key in ((memory.extensions or {}).get(CONFLICT_KEY), content.get("fact_key"), content.get("preference_key")):
        if key and isinstance(key, str):
            values = (_comparable(content[name]) for name in ("fact_value", "preference_value") if name in content)
            return key, next(values, None)
    return "", None


def _validity(memory: Memory) -> tuple[int | None, int | None]:
    stated = memory.content if memory.type == "relationship" else {}
    if not (stated or memory.valid_from or memory.valid_to):
        return None, None
    start = parse_optional_time(memory.valid_from or stated.get("valid_from"))
    end = parse_optional_time(memory.valid_to or stated.get("valid_to"))
    if start is not None and end is not None and end < start:
        raise invalid("valid_to", "is before valid_from")
    return start, end


def _binding(op: Operation, memory: Memory, previous: Entry | None, origin: Origin) -> str | None:
    policy = memory.retention_policy or ""
    if previous and previous.retention_policy == policy:
        return previous.bound_to
    if policy not in _BINDING_FIELDS:
        return None
    bound_to = origin.bound_to or op.caller.binding(policy)
    if bound_to is None:
        raise invalid(f"policy_context.{_BINDING_FIELDS[policy]}", f"is required to write a {policy} memory")
    return bound_to
