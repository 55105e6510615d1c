"""Tells a search where its partitions' adopted records are."""

from functools import partial

from memwarden_adapters.adoption import Adoptable, places_in

from ...ledger.memories import adoptions
from ..core.operation import Operation


async def adopted_places(op: Operation, partitions: list[str]) -> list[str]:
    """Asks the ledger only where something can have been adopted."""
    router = op.services.router
    if not any(isinstance(member, Adoptable) for member in router.members().values()):
        return []
    places = await op.read(partial(adoptions.places_of, tenant=op.tenant, partitions=partitions))
    # A router gives each of its members their own.
    return places_in(router.serving, places) if isinstance(router.adapter(router.serving), Adoptable) else places
