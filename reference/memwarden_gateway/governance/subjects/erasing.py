"""The erase operation. One commit hides the subject; `finishing` does the rest, and a receipt says how far it got."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from memwarden.protocol._subjects import ErasureRequest, ErasureResult
from memwarden_adapters.sql.session import Session

from ...ledger.audit import audit_log
from ...ledger.audit.naming import Name
from ...ledger.commits import HEAVY, Change, Stale
from ...ledger.erasure import burial, erasures
from ...ledger.erasure.blanking import Eraser
from ...ledger.erasure.erasures import Erasure
from ...ledger.erasure.legal_holds import HoldRow
from ..core.discretion import speak_of
from ..core.operation import Operation
from ..ending.holds import under_hold
from .finishing import LEASE, Work, added, finish
from .holdings import Holdings
from .receipts import counts_of, report

# Together they stay under the time for which clients usually wait. Housekeeping does whatever is left.
_WORK_SECONDS = 20.0
_SCRUB_SECONDS = 5.0
_LOOK_EVERY_SECONDS = 0.02
# An agent that never stops acting for the subject must not keep the erasure from ending.
_MOST_PASSES = 3


async def erase(op: Operation, request: ErasureRequest) -> ErasureResult:
    op.event.reason = request.reason
    erasing = _Erasing(op, speak_of(op, request.subject))
    decision = op.require("erase")
    if request.dry_run:
        op.event.action, op.event.decision = "read", decision.model_copy(update={"reason_code": "dry_run"})
        return await op.read(erasing.rehearse, heavy=True)
    if holds := await op.rely_on(erasing.holds, heavy=True):
        raise under_hold(op, holds, "the subject, a memory of theirs or one derived from those. Nothing was erased")
    await erasing.look()
    op.on_commit(erasing.hide)
    op.pending.change.content_bytes = HEAVY
    op.after_commit.append(erasing.see_through)
    return erasing.result


class _Erasing:
    def __init__(self, op: Operation, name: Name) -> None:
        self._op = op
        self._services = op.services
        self._name = name
        self._is_needed = True
        self._clean_to = 0
        self._derived: dict[str, None] = {}
        self.result = ErasureResult(status="pending", counts=counts_of({}), derived=[])
        """Filled in by `see_through`."""

    def holds(self, session: Session) -> list[HoldRow]:
        return Holdings(self._services, session, self._name).holds()

    def rehearse(self, session: Session) -> ErasureResult:
        holdings, name = Holdings(self._services, session, self._name), self._name
        counts = holdings.counts()
        eraser = Eraser(self._op.hasher, name, holdings.memory_ids)
        reached, head = 0, audit_log.head(session, name.tenant)[0]
        while reached < head:
            found, reached = eraser.find(session, reached, head)
            counts["events"] += len(found)
        holds = [hold.hold_id for hold in holdings.holds()]
        return ErasureResult(status="dry_run", counts=counts_of(counts), derived=holdings.derived, legal_holds=holds)

    async def look(self) -> bool:
        """Whether there is anything to erase. If not, a repeat stores no name, and so needs no scrub of its own."""
        self._is_needed = await self._op.read(self._has_traces, heavy=True)
        return self._is_needed

    def hide(self, session: Session, sequence: int) -> None:
        name, now = self._name, self._services.clock()
        holdings = Holdings(self._services, session, name)
        counts, before = holdings.remove(sequence, now), self._stored(session)
        self._derived |= dict.fromkeys(holdings.derived)
        if before and not self._is_needed and not counts.total():
            erasures.put(session, before._replace(blanked_to=max(before.blanked_to, self._clean_to)))
            return
        unburied, derived = holdings.unburied, set(holdings.derived)
        if before and before.work:
            unfinished = Work.model_validate_json(before.work)
            unburied, derived = unburied.union(unfinished.unburied), derived.union(unfinished.derived)
        work = Work.of(self._op.event, name.subject, sorted(unburied), sorted(derived))
        blanked_to, so_far = (before.blanked_to, before.counts) if before else (0, "{}")
        stored = (added(so_far, counts), work.model_dump_json(exclude_unset=True))
        erasures.put(session, Erasure(name.tenant, name.handle, sequence, blanked_to, *stored, None, now + LEASE))

    async def see_through(self) -> None:
        op, name, deadline = self._op, self._name, time.monotonic() + _WORK_SECONDS
        for passes in range(1, _MOST_PASSES + 1):
            await finish(self._services, name.tenant, name.handle, lambda: time.monotonic() < deadline)
            # Requests that raced with the erasure may have named the subject again.
            if passes == _MOST_PASSES or time.monotonic() > deadline or not await self.look():
                break
            event = replace(op.event, recorded_at=self._services.clock())
            again = Change(name.tenant, [lambda session: not self.holds(session)], [event], [self.hide], HEAVY)
            with suppress(Stale):
                await self._services.ledger.commit(again)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SCRUB_SECONDS):
                while (erasure := await op.read(self._stored)) and erasure.scrub:
                    await asyncio.sleep(_LOOK_EVERY_SECONDS)
        reported = await op.read(partial(report, self._services, name, list(self._derived)), heavy=True)
        for field in reported.model_fields_set:
            setattr(self.result, field, getattr(reported, field))

    def _stored(self, session: Session) -> Erasure | None:
        return erasures.get(session, self._name.tenant, self._name.handle)

    def _has_traces(self, session: Session) -> bool:
        erasure, name = self._stored(session), self._name
        if erasure is None or erasure.work:
            return True
        holdings, head = Holdings(self._services, session, name), audit_log.head(session, name.tenant)[0]
        if holdings.counts().total() or burial.written_by(session, name):
            return True
        eraser, reached = Eraser(self._op.hasher, name, holdings.memory_ids), erasure.blanked_to
        while reached < head:
            found, reached = eraser.find(session, reached, head)
            if found:
                return True
        self._clean_to = reached
        return False
