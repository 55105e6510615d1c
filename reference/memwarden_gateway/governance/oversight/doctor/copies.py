"""Finds the copies that the ledger counts on, and that are missing or altered in their backend."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from operator import methodcaller

from memwarden.protocol._backends import DoctorFinding
from memwarden_adapters.router import HOLDING
from memwarden_adapters.sql.session import Session

from ....ledger.memories import catalog
from ....ledger.memories.catalog import Entry
from ....ledger.reports import inventory
from ....ledger.reports.inventory import Kept
from ...content.adopted import whole_body
from ...content.pending import home_of
from .visit import Visit

# A hosted backend may fetch one record a request, and each call has a deadline.
_FETCHED_A_CALL = 25


async def check_copies(visit: Visit, rows: Sequence[Entry | Kept]) -> None:
    by_home: dict[tuple[str, str], list[tuple[str, Entry | Kept]]] = defaultdict(list)
    for row in rows:
        copies = {HOLDING: row.handle} if row.backend == HOLDING else visit.router.copies(row.handle)
        for name, handle in copies.items():
            by_home[name, home_of(row.backend, row.partition)].append((handle, row))
    for (name, home), group in by_home.items():
        for start in range(0, len(group), _FETCHED_A_CALL):
            batch = group[start : start + _FETCHED_A_CALL]
            bodies = await visit.ask(name, methodcaller("fetch", home, [handle for handle, _ in batch]))
            if bodies is not None:
                for handle, row in batch:
                    await _compare(visit, name, row, handle, bodies.get(handle))


async def _compare(visit: Visit, name: str, row: Entry | Kept, handle: str, body: str | None) -> None:
    visit.page.checked += 1
    if body is not None:
        whole = whole_body(row, body) if isinstance(row, Entry) else body
        if visit.op.services.content.hash_of(whole) == row.body_hash:
            return
    # Content also goes when a request replaces or purges it.
    if await visit.op.read(partial(_still_counted_on, row=row)):
        finding = DoctorFinding(
            problem="missing" if body is None else "altered",
            backend=name,
            tenant_id=row.tenant,
            memory_id=row.memory_id,
            version=row.version if isinstance(row, Kept) else None,
            partition=home_of(row.backend, row.partition),
            handle=handle,
        )
        visit.page.findings.append(finding)


def _still_counted_on(session: Session, row: Entry | Kept) -> bool:
    if isinstance(row, Kept):
        return inventory.is_still_kept(session, row)
    entry = catalog.get(session, row.tenant, row.memory_id)
    return entry is not None and entry.handle == row.handle
