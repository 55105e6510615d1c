"""The operations that can be held, and what one of them rests on."""

from typing import Any

from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoint import Endpoint

from .. import lifecycle
from ..operation import Handlers, Operation
from ..purge import purge
from ..update import update
from ..write import write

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


async def base_of(op: Operation) -> bytes:
    """Differs if any stored memory that the operation would change has changed, or if it would change others."""
    stored = await op.entries(touched(op))
    return op.hasher.digest("base", *(f"{stored[name].sequence} {name}" for name in sorted(stored)))
