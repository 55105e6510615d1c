"""Works out what a recovery will do to each memory. A dry run is this plan, shown."""

from functools import partial

from ...ledger.memories import provenance, quarantine
from ...ledger.memories.catalog import Entry
from ...ledger.memories.provenance import Criteria
from ...ledger.memories.quarantine import Item
from ..core.operation import Operation
from .paging import in_batches
from .restoring import has_lapsed
from .tracing import Taint, trace

# Bad memories leave their slots before good ones return to them.
_ORDER = ("quarantined", "rolled_back", "reinstated", "skipped")


async def plan(op: Operation, criteria: Criteria, recovery_id: str) -> list[Item]:
    taints = await trace(op, criteria)
    items: list[Item] = []
    displaced: list[Entry] = []
    async for ids in in_batches(op, taints):
        others = await op.read(partial(quarantine.items_about, tenant=op.tenant, ids=ids))
        hidden = {(item.memory_id, item.sequence) for item in others if item.is_hiding}
        items += [
            _for_bad(op, taints[name], recovery_id, (name, taints[name].entry.sequence) in hidden) for name in ids
        ]
        displaced += await _displaced_by(op, ids, taints)
    # Of several that lost one slot, the latest gets it back.
    displaced.sort(key=lambda entry: (entry.stored_at, entry.first_sequence), reverse=True)
    items += [_for_displaced(op, entry, taints, recovery_id) for entry in displaced]
    return sorted(items, key=lambda item: _ORDER.index(item.outcome))


def skipped(item: Item, reason: str) -> Item:
    return item._replace(outcome="skipped", reason=reason)


def _item(entry: Entry, recovery_id: str, cause: str, outcome: str) -> Item:
    identity = (entry.tenant, recovery_id, entry.memory_id)
    return Item(*identity, cause, outcome, entry.state, entry.first_sequence, entry.sequence, None, None, None)


def _for_bad(op: Operation, taint: Taint, recovery_id: str, is_hidden_by_recovery: bool) -> Item:
    entry = taint.entry
    item = _item(entry, recovery_id, "selected" if taint.is_selected else "derived", "quarantined")._replace(
        first_bad=taint.first_bad, last_bad=taint.last_bad, good_version=taint.good_version
    )
    if taint.last_bad < entry.version:
        return skipped(item, "already_rolled_back")
    if entry.state in ("revoked", "deleted"):
        return item if is_hidden_by_recovery else skipped(item, f"already_{entry.state}")
    if taint.good_version is None or not taint.is_selected:
        return item
    if not taint.is_all_selected:
        return item._replace(reason="edited_since")
    return item._replace(outcome="rolled_back") if entry.state == "active" else item._replace(reason="memory_expired")


async def _displaced_by(op: Operation, ids: list[str], taints: dict[str, Taint]) -> list[Entry]:
    """The good memories that these superseded while they were bad."""
    links = await op.read(partial(provenance.links, tenant=op.tenant, end="source_id", ids=ids), heavy=True)
    found = []
    async for batch in in_batches(op, (link for link in links if link[1] == "supersedes" and link[2] not in taints)):
        losers = {loser for _, _, loser in batch}
        entries = await op.entries(losers)
        lost_at = await op.read(partial(provenance.changed_at, tenant=op.tenant, ids=losers))
        for winner, _, loser in batch:
            entry = entries.get(loser)
            if entry and (entry.state, entry.superseded_by) == ("expired", winner):
                found += [entry] if taints[winner].covers(lost_at.get(loser) or entry.stored_at) else []
    return found


def _for_displaced(op: Operation, entry: Entry, taints: dict[str, Taint], recovery_id: str) -> Item:
    item = _item(entry, recovery_id, "superseded", "reinstated")
    successor, seen = entry.superseded_by, set()
    while successor in taints and successor not in seen:
        seen.add(successor)
        successor = taints[successor].entry.superseded_by
    if successor and successor not in taints and successor != entry.memory_id:
        return skipped(item, "superseded_since")
    return skipped(item, "ttl_lapsed") if has_lapsed(op, entry) else item
