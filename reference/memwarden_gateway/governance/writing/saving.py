"""The checks that stand between any new content and the store, whether it comes by write or by update."""

from functools import partial
from typing import get_args

from memwarden.protocol import Json, Sensitivity

from ...contract.problems import invalid
from ...ledger.memories import lineage, quarantine
from ...ledger.memories.catalog import Entry
from ...policy import Question
from ..content.extensions import BOUND_TO, CREATOR, DAMAGED, DATA_ZONE, REINSTATED, REVIEW_ID, UNSEEN_SOURCES
from ..core import reach
from ..core.identity import tenant_mismatch
from ..core.operation import Operation
from ..core.refusals import conflict, needs_review, review_required
from .conflicts import settle_conflicts
from .versions import Version, store

SENSITIVITY_RANK = {label: rank for rank, label in enumerate(get_args(Sensitivity))}
_SET_BY_THE_GATEWAY = (
    *("tenant_id", "adapter", "mgp_state", "policy_view"),
    *(CREATOR, BOUND_TO, DAMAGED, DATA_ZONE, REINSTATED, REVIEW_ID, UNSEEN_SOURCES),
)


def clients_backend_ref(op: Operation, backend_ref: Json) -> Json:
    """Checks what a client says about the gateway's own keys, and returns the rest."""
    if backend_ref.get("tenant_id") not in (None, op.tenant):
        raise tenant_mismatch("backend_ref.tenant_id")
    if backend_ref.get("mgp_state", "active") != "active":
        raise invalid("backend_ref.mgp_state", "changes only through expire, revoke, delete and purge")
    if backend_ref.get("policy_view", "raw") != "raw":
        raise invalid("backend_ref.policy_view", "marks a redacted view, which must not be stored as a memory")
    return {key: value for key, value in backend_ref.items() if key not in _SET_BY_THE_GATEWAY}


def require_allowed(op: Operation, question: Question, entry: Entry) -> None:
    reach.require_changeable(op.caller, entry)
    op.require(question, entry)


async def save(op: Operation, question: Question, new: Version, previous: Version | None) -> Entry:
    """A change is judged here, on the memory as it was and as it will be. The caller has judged a new one."""
    if previous:
        require_change_allowed(op, question, new, previous)
    new = await settle_conflicts(op, new, is_new=previous is None)
    if sources := _new_sources(new, previous):
        op.deferred.append(partial(_link_sources, op, new.entry.memory_id, sources))
    return store(op, new, previous)


def require_change_allowed(op: Operation, question: Question, new: Version, previous: Version) -> None:
    require_allowed(op, question, previous.entry)
    if SENSITIVITY_RANK[new.entry.sensitivity] < SENSITIVITY_RANK[previous.entry.sensitivity]:
        op.require("lower_sensitivity", previous.entry)
    if needs_review(op, previous.entry) and _could_end_sooner(new, previous):
        op.hold("retention_policy", review_required(previous.entry))
    require_allowed(op, question, new.entry)


def _new_sources(new: Version, previous: Version | None) -> list[str]:
    if not new.memory.derived_from:
        return []
    known = {new.entry.memory_id, *(previous.memory.derived_from or () if previous else ())}
    return [source for source in dict.fromkeys(new.memory.derived_from) if source not in known]


def _could_end_sooner(new: Version, previous: Version) -> bool:
    was, will_be = previous.entry, new.entry
    return (
        will_be.retention_policy != was.retention_policy
        or (will_be.ends_at is not None and (was.ends_at is None or will_be.ends_at < was.ends_at))
        or (will_be.valid_from or 0) > max(was.valid_from or 0, will_be.stored_at)
        # A memory is purged with whatever it is derived from.
        or bool(_new_sources(new, previous))
    )


async def _link_sources(op: Operation, memory_id: str, sources: list[str]) -> None:
    # An import may have folded a source into a memory with another id.
    sources = sources + await op.read(partial(lineage.folded_into, tenant=op.tenant, ids=sources))
    stored = await op.entries([source for source in sources if not op.draft.has_changed(source)])
    seen = [entry for entry in stored.values() if reach.can_find(op.caller, entry)]
    op.rely_on_standing(seen)
    await _require_not_quarantined(op, memory_id, seen)
    for source in sources:
        entry = stored.get(source) or op.draft.entries.get(source)
        if entry is None and await op.was_purged(source):
            raise conflict("source_purged", f"{memory_id!r} is derived from {source!r}, which has been purged.")
        op.link(memory_id, "derived_from", source, was_seen=entry is not None and reach.can_find(op.caller, entry))


async def _require_not_quarantined(op: Operation, memory_id: str, sources: list[Entry]) -> None:
    """A slow summariser must not bring back what a recovery hid. Admins and reviewers can read it, and may cite it."""
    hidden = {source.memory_id: source for source in sources if source.state in ("revoked", "deleted")}
    if not hidden or op.caller.is_privileged:
        return
    for item in await op.rely_on(partial(quarantine.items_about, tenant=op.tenant, ids=hidden)):
        source = hidden[item.memory_id]
        if item.is_hiding and (item.first_sequence, item.last_bad) == (source.first_sequence, source.version):
            message = f"{memory_id!r} is derived from {item.memory_id!r}, which a recovery has quarantined."
            raise conflict("source_quarantined", message)
