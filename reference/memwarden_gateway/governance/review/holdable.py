"""The operations that can be held, and what one of them rests on."""

from functools import partial
from typing import Any

from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoint import Endpoint

from ...ledger.memories import catalog
from ...ledger.memories.catalog import HashColumn
from ..core.operation import Handlers, Operation
from ..ending import lifecycle
from ..ending.purge import purge
from ..writing.update import update
from ..writing.write import write

HOLDABLE: Handlers = {
    endpoints.WRITE: write,
    endpoints.UPDATE: update,
    endpoints.EXPIRE: lifecycle.expire,
    endpoints.REVOKE: lifecycle.revoke,
    endpoints.DELETE: lifecycle.delete,
    endpoints.PURGE: purge,
}
BY_NAME: dict[str, Endpoint[Any]] = {endpoint.name: endpoint for endpoint in HOLDABLE}


def touched(op: Operation) -> list[str]:
    return sorted({*op.draft.entries, *op.draft.purged})


async def base_of(op: Operation, *, by_statement: bool) -> bytes:
    """Differs if any stored memory that the operation would change has changed, or if it would change others."""
    stored = await op.entries(touched(op))
    # A write looks for the memory that it repeats, so one that has appeared since changes what it would do.
    columns: list[HashColumn] = ["dedupe_hash", "statement_hash"] if by_statement else ["dedupe_hash"]
    for entry in [entry for entry in op.draft.entries.values() if not entry.first_sequence]:
        for column in columns:
            if value := getattr(entry, column):
                twins = await op.rely_on(partial(catalog.active_by, tenant=op.tenant, column=column, value=value))
                stored |= {twin.memory_id: twin for twin in twins}
    return op.hasher.digest("base", *columns, *(f"{stored[name].sequence} {name}" for name in sorted(stored)))
