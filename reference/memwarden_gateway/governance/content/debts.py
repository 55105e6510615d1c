"""Carries out the removals owed to backends outside the ledger, and claims the intents of writers that have gone."""

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import partial

from memwarden import BackendError
from memwarden_adapters.calling import between_checks
from memwarden_adapters.router import HOLDING, Router
from memwarden_adapters.routing.adapter import RouterAdapter
from memwarden_adapters.routing.handles import join, split
from memwarden_adapters.sql.session import Session

from ...clock import SECOND, Clock
from ...ids import new_key
from ...ledger import meta
from ...ledger.erasure import erasures
from ...ledger.store import Ledger
from ...ledger.work import owed
from ...ledger.work.owed import Debt

REMOVAL_RETRY = 2 * SECOND
_AT_A_TIME = 500


def owe_scrub(session: Session) -> None:
    meta.put(session, meta.SCRUB_OWED, new_key())


def _settle(session: Session, paid: Sequence[Debt], narrowed: Sequence[Debt] = ()) -> None:
    """A scrub that ran before a purged record was removed has not cleared its bytes."""
    owed.clear(session, paid)
    owed.narrow(session, narrowed)
    for tenant, purge_of in {(debt.tenant, debt.purge_of) for debt in (*paid, *narrowed) if debt.purge_of}:
        erasure = erasures.get(session, tenant, purge_of)
        # An erasure that is still at work owes its scrub when it ends.
        if erasure is None or erasure.work is None:
            owe_scrub(session)
            if erasure:
                erasures.put(session, erasure._replace(scrub=new_key()))


class Debts:
    def __init__(self, ledger: Ledger, router: Router, clock: Clock) -> None:
        self._ledger = ledger
        self._router = router
        self._clock = clock

    async def pay(self, removals: Sequence[Debt]) -> list[Debt]:
        """Carries out removals, and returns those that are not confirmed. They stay owed."""
        by_place: dict[tuple[str, str], list[Debt]] = defaultdict(list)
        for removal in removals:
            by_place[removal.backend, removal.partition].append(removal)
        unpaid = []
        for (backend, home), group in by_place.items():
            for start in range(0, len(group), _AT_A_TIME):
                batch = group[start : start + _AT_A_TIME]
                try:
                    unpaid += await self._pay(backend, home, batch)
                except BackendError:
                    unpaid += batch
        return unpaid

    async def reconcile(self) -> bool:
        """Returns whether there is more to do at once."""
        now = self._clock()
        if overdue := await self._ledger.read(lambda session: owed.overdue(session, now, _AT_A_TIME)):
            claimed = await self._ledger.keep_books(lambda session: [d for d in overdue if owed.claim(session, d)])
            # Sent to the back, so that one stubborn record does not hold up the rest.
            if unpaid := await self.pay(claimed):
                await self._ledger.keep_books(partial(owed.postpone, debts=unpaid, until=self._clock() + REMOVAL_RETRY))
            return len(overdue) == _AT_A_TIME and not unpaid and all(debt.handle for debt in claimed)
        return False

    async def _pay(self, backend: str, home: str, removals: list[Debt]) -> list[Debt]:
        if self._router.routing and backend != HOLDING:
            return await self._pay_members(self._router.routing, home, removals)
        async with between_checks(partial(self._router.check, backend)):
            handles = {
                removal: removal.handle or await self._router.find_handle(backend, home, removal.key)
                for removal in removals
            }
            still_served: Container[str] = ()
            if known := list(filter(None, handles.values())):
                await self._router.remove(backend, home, known)
                still_served = await self._router.fetch(backend, home, known)
        now = self._clock()
        # A record that was not found may yet arrive, so its debt stays until its lease is over.
        paid = [
            debt for debt, handle in handles.items() if (handle not in still_served if handle else now >= debt.due_at)
        ]
        if paid:
            await self._ledger.keep_books(partial(_settle, paid=paid))
        return [debt for debt, handle in handles.items() if handle and handle in still_served]

    async def _pay_members(self, routing: RouterAdapter, home: str, removals: list[Debt]) -> list[Debt]:
        """A debt shrinks to the copies that are left, so a member that is down holds up only its own."""
        now = self._clock()
        unconfirmed, unseen, _ = await routing.copies.remove(home, [debt.handle or "" for debt in removals])
        paid, narrowed, unpaid = [], [], []
        for debt in removals:
            copies = split(handle := debt.handle or "")
            failed = {name: own for name, own in copies.items() if (name, handle) in unconfirmed}
            awaited = {name: own for name, own in copies.items() if (name, handle) in unseen and now < debt.due_at}
            if not (rest := failed | awaited):
                paid.append(debt)
            elif rest != copies:
                narrowed.append(debt._replace(handle=join(rest)))
            if failed:
                unpaid.append(debt._replace(handle=join(failed)))
        if paid or narrowed:
            await self._ledger.keep_books(partial(_settle, paid=paid, narrowed=narrowed))
        return unpaid
