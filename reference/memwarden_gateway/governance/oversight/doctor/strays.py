"""Finds records of ours that no catalog row, version, intent or removal accounts for."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from memwarden.protocol._backends import DoctorFinding
from memwarden_adapters import Stored
from memwarden_adapters.sql.session import Session

from ....ledger.reports import inventory
from ...content.stored_form import wire_form
from .visit import Visit


async def find_strays(visit: Visit, name: str, tenant: str, partition: str, cursor: str | None) -> str | None:
    """In one page of a member's partition. Returns where the next starts."""
    page = await visit.ask(name, lambda member: member.scan(partition, cursor, visit.limit))
    if page is None:
        return None
    visit.page.checked += len(page.records)
    where = (tenant, visit.router.serving, partition)

    def in_member(handles: Iterable[str | None]) -> set[str | None]:
        return {visit.router.copies(handle).get(name) for handle in handles if handle}

    def unaccounted(session: Session) -> list[Stored]:
        usual = in_member(inventory.handles_in(session, *where, _claimed_ids(page.records)))
        if not (suspects := [stored for stored in page.records if stored.handle not in usual]):
            return []
        # In the order of a record's life, so that one which moves on between the statements is seen by one of them.
        owed = inventory.owed_in(session, *where)
        kept = inventory.handles_in(session, *where)
        owed += inventory.owed_in(session, *where)
        keys, handles = {key for key, _ in owed}, in_member([*kept, *(handle for _, handle in owed)])
        return [stored for stored in suspects if stored.key not in keys and stored.handle not in handles]

    if page.records and (strays := [stored.handle for stored in await visit.op.read(unaccounted, heavy=True)]):
        # One that was removed since the scan has taken its debt with it.
        for handle in await visit.ask(name, lambda member: member.fetch(partition, strays)) or ():
            found = DoctorFinding(
                problem="unaccounted", backend=name, tenant_id=tenant, partition=partition, handle=handle
            )
            visit.page.findings.append(found)
    return page.cursor


def _claimed_ids(records: Sequence[Stored]) -> list[str]:
    """Only a hint, which spares reading the whole partition: the bodies have not been checked."""
    ids = []
    for stored in records:
        with suppress(ValueError, LookupError, TypeError):
            ids.append(str(wire_form(stored.body)["memory_id"]))
    return [each for each in ids if "\0" not in each]
