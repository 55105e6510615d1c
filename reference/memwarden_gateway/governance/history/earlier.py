"""Loads a memory's earlier versions, and says how much of one a caller may see."""

from collections.abc import Collection
from functools import partial

from memwarden.protocol import AccessDecision, Memory

from ...ledger.memories import provenance, quarantine
from ...ledger.memories.catalog import Entry
from ...ledger.memories.provenance import Stamp
from ...policy.hook import denial
from ..core import reach
from ..core.operation import Operation


async def load_versions(op: Operation, entry: Entry, stamps: Collection[Stamp]) -> dict[int, Memory]:
    """Leaves out any whose content is damaged."""
    # The store keys its answer by id, which versions share. The current one keeps its id, which an adopted body needs.
    by_name = {
        entry.memory_id if stamp.version == entry.version else f"{entry.memory_id}#{stamp.version}": stamp
        for stamp in stamps
    }
    places = [entry._replace(**{**stamp._asdict(), "memory_id": name}) for name, stamp in by_name.items()]
    return {by_name[name].version: memory for name, memory in (await op.services.content.load(places)).items()}


async def stamps_before(op: Operation, entry: Entry, before: int, limit: int) -> list[Stamp]:
    """Newest first. The current version is among them if it is in range."""
    current = [Stamp.of(entry)] if entry.version < before else []
    read = partial(
        provenance.stamps_before,
        tenant=op.tenant,
        memory_id=entry.memory_id,
        before=min(before, entry.version),
        limit=limit - len(current),
    )
    return current + await op.read(read)


async def quarantined_versions(op: Operation, entry: Entry) -> list[range]:
    items = await op.rely_on(partial(quarantine.items_about, tenant=op.tenant, ids=[entry.memory_id]))
    return [
        range(item.first_bad, item.last_bad + 1)
        for item in items
        if item.is_in_force and item.first_sequence == entry.first_sequence and item.first_bad and item.last_bad
    ]


def as_labelled(entry: Entry, stamp: Stamp, memory: Memory) -> Entry:
    """The memory in its present state, under the labels of one version."""
    if stamp.version == entry.version:
        return entry
    policy = memory.retention_policy or ""
    # A version from before format 0013 has no binding on record, and most likely had its writer's.
    bindings = {
        "session_bound": f"session:{stamp.writer_session or ''}",
        "task_bound": f"task:{stamp.writer_task or ''}",
    }
    return entry._replace(
        partition=stamp.partition,
        scope=memory.scope,
        type=memory.type,
        sensitivity=memory.sensitivity or "internal",
        retention_policy=policy,
        source_kind=memory.source.kind,
        bound_to=stamp.bound_to or bindings.get(policy),
    )


def view_of_version(op: Operation, entry: Entry, labelled: Entry) -> AccessDecision:
    """The poorer of what the present labels and the version's own allow."""
    if not reach.can_find(op.caller, labelled):
        return denial("other_subject", [])
    present, own = op.decide("view", entry), op.decide("view", labelled)
    if present.decision == "deny" or own.decision == "deny":
        return present if present.decision == "deny" else own
    if own.return_mode in ("raw", present.return_mode):
        return present
    if present.return_mode == "raw":
        return own
    # A summary and a mask each show something that the other hides.
    return own.model_copy(update={"return_mode": "metadata_only"})
