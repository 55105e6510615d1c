"""The rest of an erasure, once the subject is hidden: bounded commits that any process can make, or make again."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, Self

from memwarden.protocol import AccessDecision, PolicyContext, Subject, WireModel
from memwarden.protocol._subjects import ERASE_SUBJECT
from memwarden_adapters.sql.session import Session

from ...clock import SECOND
from ...ids import new_key
from ...ledger.audit.events import BLANKED, Event
from ...ledger.audit.naming import Name
from ...ledger.commits import HEAVY, Change, Stale
from ...ledger.erasure import blanking, burial, erasures, subject_rows
from ...ledger.erasure.blanking import Eraser
from ...ledger.erasure.erasures import Erasure
from ...ledger.work import owed
from ..content.debts import owe_scrub
from ..core.services import Services

LEASE = 3 * SECOND
_AT_A_TIME = 1000


class Work(WireModel):
    """What `Erasure.work` holds: the subject, and the request in whose name the events are recorded."""

    format: Literal[1]
    subject: Subject
    unburied: list[str]
    derived: list[str]
    request_id: str
    context: PolicyContext
    role: str
    credential: str
    policy_version: str
    decision: AccessDecision

    @classmethod
    def of(cls, event: Event, subject: Subject, unburied: list[str], derived: list[str]) -> Self:
        copied = ("request_id", "context", "role", "credential", "policy_version", "decision")
        asked = {field: getattr(event, field) for field in copied}
        return cls(format=1, subject=subject, unburied=unburied, derived=derived, **asked)


def added(counts: str, more: Counter[str]) -> str:
    return json.dumps(Counter(json.loads(counts)) + more)


async def finish_overdue(services: Services, may_go_on: Callable[[], bool]) -> None:
    for erasure in await services.ledger.read(partial(erasures.due, now=services.clock())):
        await finish(services, erasure.tenant, erasure.handle, may_go_on)


async def finish(services: Services, tenant: str, handle: str, may_go_on: Callable[[], bool]) -> None:
    while may_go_on():
        erasure = await services.ledger.read(partial(erasures.get, tenant=tenant, handle=handle))
        if erasure is None or erasure.work is None:
            return
        # Another process, or another erasure of the same events, got ahead.
        with suppress(Stale):
            await _Finisher(services, erasure, may_go_on).run()


class _Finisher:
    def __init__(self, services: Services, erasure: Erasure, may_go_on: Callable[[], bool]) -> None:
        self._services = services
        self._ledger = services.ledger
        self._erasure = erasure
        self._may_go_on = may_go_on
        self._work = Work.model_validate_json(erasure.work or "")
        self._name = Name(self._ledger.hasher, erasure.tenant, self._work.subject)

    async def run(self) -> None:
        for part in (self._remove_content, self._replace_writers, self._blank_events, self._close):
            if self._may_go_on():
                await part()

    async def _remove_content(self) -> None:
        """What a backend does not confirm stays owed, for the reconciler."""
        erasure, after = self._erasure, ""
        page = partial(owed.of_erasure, tenant=erasure.tenant, handle=erasure.handle, limit=_AT_A_TIME)
        while self._may_go_on() and (removals := await self._ledger.read(partial(page, after=after), heavy=True)):
            unpaid = await self._services.content.debts.pay(removals)
            await self._ledger.keep_books(self._renew_lease, scope=erasure.tenant)
            if len(unpaid) == len(removals):
                return
            after = removals[-1].key

    async def _replace_writers(self) -> None:
        ids = await self._ledger.read(partial(burial.written_by, name=self._name), heavy=True)
        # One of its own, so that nobody comes by the subject's rights as a creator by taking the name.
        replace_in = partial(burial.replace_writer, name=self._name, stand_in=BLANKED + new_key())
        for start in range(0, len(ids), _AT_A_TIME):
            await self._commit(self._erasure, [], partial(replace_in, ids=ids[start : start + _AT_A_TIME]))

    async def _blank_events(self) -> None:
        tenant, hasher = self._erasure.tenant, self._ledger.hasher
        buried = await self._ledger.read(partial(subject_rows.buried_ids, name=self._name), heavy=True)
        eraser = Eraser(hasher, self._name, {*buried, *self._work.unburied})
        while (erasure := self._erasure).blanked_to < erasure.hidden_at and self._may_go_on():
            find = partial(eraser.find, after=erasure.blanked_to, until=erasure.hidden_at)
            found, reached = await self._ledger.read(find, heavy=True)
            restated = await self._ledger.read(partial(eraser.restatements, found=found), heavy=True)
            blanks = [event.sequence for event in found]
            await self._commit(
                erasure._replace(blanked_to=reached, counts=added(erasure.counts, Counter(events=len(found)))),
                [*restated, replace(self._event(), blanks=blanks, result_count=len(blanks))] if found else [],
                partial(blanking.blank_events, hasher=hasher, tenant=tenant, found=found),
                only_if=partial(blanking.are_intact, tenant=tenant, sequences=blanks),
            )

    async def _close(self) -> None:
        erasure, derived = self._erasure, list(map(self._name.out_of_id, self._work.derived))
        event = replace(self._event(), written=derived, result_count=json.loads(erasure.counts).get("memories", 0))
        await self._commit(erasure._replace(work=None, scrub=new_key(), due_at=None), [event], owe_scrub)
        self._services.work_owed.set()

    async def _commit(
        self,
        after: Erasure,
        events: list[Event],
        step: Callable[[Session], object],
        only_if: Callable[[Session], bool] = lambda _: True,
    ) -> None:
        before = self._erasure

        def is_as_seen(session: Session) -> bool:
            current = erasures.get(session, before.tenant, before.handle)
            return current is not None and current._replace(due_at=None) == before._replace(due_at=None)

        def advance(session: Session, _: int) -> None:
            step(session)
            erasures.put(session, after)
            self._renew_lease(session)

        await self._ledger.commit(Change(before.tenant, [is_as_seen, only_if], events, [advance], HEAVY))
        self._erasure = after

    def _renew_lease(self, session: Session) -> None:
        erasures.postpone(session, self._erasure, self._services.clock() + LEASE)

    def _event(self) -> Event:
        work = self._work
        return Event(
            recorded_at=self._services.clock(),
            operation=ERASE_SUBJECT.name,
            action=ERASE_SUBJECT.action,
            role=work.role,
            credential=work.credential,
            policy_version=work.policy_version,
            backend=self._services.router.serving,
            request_id=work.request_id,
            context=work.context,
            target=self._erasure.handle,
            decision=work.decision,
            is_for_subject=False,
        )
