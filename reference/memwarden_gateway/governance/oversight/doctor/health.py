"""Asks each backend whether it answers, and counts its foreign records."""

import asyncio
from collections import Counter
from functools import partial
from typing import cast

from memwarden.protocol._backends import BackendHealth
from memwarden_adapters.adoption import Adoptable
from memwarden_adapters.routing.handles import split

from ....ledger.memories import adoptions
from ....ledger.reports import inventory
from .visit import Visit


async def check_members(visit: Visit) -> None:
    router = visit.router
    await asyncio.gather(*(visit.ask(name, lambda member: member.check()) for name in visit.members))
    handles = await visit.op.read(partial(inventory.removals_owed, backend=router.serving), heavy=True)
    # Unlike `copies`, this counts those that are known only by their key.
    owed = Counter(name for handle in handles for name in (split(handle or "") if router.routing else visit.members))
    for name, member in visit.members.items():
        description = member.describe()
        health = BackendHealth(
            backend=name,
            backend_kind=description.backend_kind,
            is_answering=name not in visit.failing,
            retrieval_mode=description.retrieval_mode,
            erasure=description.erasure,
            erasure_leaves=description.erasure_leaves or None,
            can_adopt=isinstance(member, Adoptable),
            removals_owed=owed[name],
        )
        visit.page.backends.append(health)


async def count_foreign(visit: Visit, name: str, cursor: str | None) -> str | None:
    """One page of them. Returns where the next starts."""
    page = await visit.ask(name, lambda member: cast(Adoptable, member).foreign(cursor, visit.limit))
    if page is None:
        return None
    records = {adoptions.record_of(visit.op.hasher, foreign) for foreign in page.records}
    adopted = await visit.op.read(partial(adoptions.adopters, records=records))
    visit.page.not_adopted[name] = visit.page.not_adopted.get(name, 0) + len(records) - len(adopted)
    visit.page.checked += len(records)
    return page.cursor
