"""An admin's upsert of an admin's export. The source has applied the rules already, so each version is kept as given.

Applying them again, to one page at a time and by this store's clock, would leave a replica stuck or different.
"""

from ...clock import parse_time
from ...ledger.memories.catalog import Entry
from ..core.describing import describe
from ..core.operation import Operation
from ..core.refusals import conflict, require_active
from ..writing.saving import require_change_allowed
from ..writing.versions import Version, store
from .imported import Imported


async def mirror(op: Operation, item: Imported, incoming: Version, existing: Entry | None) -> Entry:
    if existing is None:
        return store(op, incoming, None)
    if existing.subject_hash != incoming.entry.subject_hash:
        raise conflict("other_subject", "The existing memory is about another subject.", existing)
    entry = describe(op, item.memory, existing, item.origin)._replace(bound_to=incoming.entry.bound_to)
    if is_restored(item, existing):
        op.require("restore", existing)
        entry = entry._replace(state=incoming.entry.state, superseded_by=item.superseded_by)
    elif item.state == "active" and existing.state != "active":
        require_active(op, existing)
    new, previous = Version(entry, item.memory), Version(existing, await op.load(existing))
    require_change_allowed(op, "write", new, previous)
    return store(op, new, previous)


def is_restored(item: Imported, existing: Entry) -> bool:
    """The feed says so, unless the memory has been updated since; then it is later than the version that ended."""
    is_later = item.memory.updated_at is not None and parse_time(item.memory.updated_at) > existing.updated_at
    return (is_later or item.is_reinstated) and item.state == "active" and existing.state != "active"
