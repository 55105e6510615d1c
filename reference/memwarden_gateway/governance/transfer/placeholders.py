"""What stands in a page of memories for one whose content is gone. MGP's pages have room for nothing but memories."""

from memwarden.protocol import Memory, Source, Subject

from ...clock import format_time
from ...ledger.memories.catalog import Entry
from ...ledger.memories.feed import Tombstone
from ...policy.hook import denial
from ..content.extensions import DAMAGED
from ..core import reach
from ..core.operation import Operation

_NOBODY = ("custom", "__purged__")
_OURSELVES = Source(kind="system", ref="memwarden")
_UNREADABLE = denial("damaged_record", [])


def for_tombstone(op: Operation, tombstone: Tombstone) -> Memory:
    kind, subject_id = reach.subjects_by_hash(op.hasher, op.caller).get(tombstone.subject_hash, _NOBODY)
    return Memory(
        memory_id=tombstone.memory_id,
        subject=Subject.model_validate({"kind": kind, "id": subject_id}),
        scope="org" if tombstone.partition == reach.shared_partition(op.hasher, op.tenant) else "user",
        type="semantic_fact",
        content={"statement": "semantic_fact metadata only"},
        source=_OURSELVES,
        created_at=format_time(tombstone.recorded_at),
        backend_ref={
            "tenant_id": op.tenant,
            "adapter": op.services.router.serving,
            "mgp_state": "purged",
            "policy_view": "metadata_only",
        },
    )


def for_damaged(op: Operation, entry: Entry) -> Memory:
    labels = {name: getattr(entry, name) for name in ("memory_id", "scope", "type", "sensitivity")}
    subject = {"kind": entry.subject_kind, "id": entry.subject_id}
    known = Memory.model_validate(
        {**labels, "subject": subject, "content": {}, "source": _OURSELVES, "created_at": format_time(entry.created_at)}
    )
    memory = op.show(entry, known, _UNREADABLE).memory
    memory.backend_ref = {**(memory.backend_ref or {}), DAMAGED: True}
    return memory
