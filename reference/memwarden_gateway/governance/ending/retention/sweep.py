"""Ends each memory that is due, as a governed operation of its own. One that cannot be ended leaves no event."""

import asyncio
from dataclasses import replace
from functools import partial

from memwarden import BackendError, MGPError
from memwarden.protocol import PolicyContext, Subject
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._proof import RetentionItem

from ....clock import format_time
from ....ids import new_key
from ....ledger.memories import ages, quarantine
from ....ledger.memories.catalog import Entry
from ...core.identity import Caller, Identity
from ...core.operation import Operation
from ...core.performer import Performer, Withdrawn
from ...core.refusals import conflict
from ...core.request import Request
from ...core.services import Services
from ...writing.saving import require_allowed
from ..lifecycle import advance
from ..purge import destroy_with_derivatives
from .schedule import Due, Schedule

_NAME = "memwarden-retention"
_IDENTITY = Identity("retention", "admin")
_ENDPOINTS = {each.action: replace(each, name="retention") for each in (endpoints.EXPIRE, endpoints.PURGE)}
_ROWS_A_READ = 2000
_MOST_READS = 50
# Enough to share commits, and few enough that requests get their turn.
_AT_ONCE = 16


class _NotCarriedOut(Withdrawn):
    def __init__(self, item: RetentionItem | None) -> None:
        self.item = item


class Sweep:
    def __init__(self, services: Services, performer: Performer, tenant: str, *, is_dry_run: bool = False) -> None:
        self._services = services
        self._performer = performer
        self._tenant = tenant
        self._is_dry_run = is_dry_run
        self._schedule = Schedule(services.settings)
        self._run_id = f"sweep_{new_key()}"

    async def page(self, after: str, limit: int) -> tuple[list[RetentionItem], str | None]:
        """Deals with up to `limit` memories whose ids follow `after`. Also returns where to go on, if anywhere."""
        found, last = await self._find(after, limit) if self._schedule.has_periods else ([], None)
        items: list[RetentionItem] = []
        for start in range(0, len(found), _AT_ONCE):
            ending = (self._end(*each) for each in found[start : start + _AT_ONCE])
            for result in await asyncio.gather(*ending, return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result
                items += [result] if result else []
        return items, last

    async def _find(self, after: str, limit: int) -> tuple[list[tuple[str, Due]], str | None]:
        found: list[tuple[str, Due]] = []
        now = self._services.clock()
        for _ in range(_MOST_READS):
            read = partial(ages.page, tenant=self._tenant, after=after, limit=_ROWS_A_READ)
            rows = await self._services.ledger.read(read, heavy=True)
            for age in rows:
                if due := self._schedule.due(age, now):
                    if len(found) == limit:
                        return found, after
                    found.append((age.memory_id, due))
                after = age.memory_id
            if len(rows) < _ROWS_A_READ:
                return found, None
        return found, after

    async def _end(self, memory_id: str, due: Due) -> RetentionItem | None:
        context = PolicyContext(
            actor_agent=_NAME,
            acting_for_subject=Subject(kind="custom", id=_NAME),
            requested_action=due.action,
            tenant_id=self._tenant,
            correlation_id=self._run_id,
        )
        request = Request(Caller(_IDENTITY, context, None), _ENDPOINTS[due.action], f"req_{new_key()}", memory_id)
        try:
            return await self._performer.perform(request, partial(self._attempt, due=due))
        except _NotCarriedOut as stop:
            return stop.item
        except BackendError as error:
            if (reason := error.details.get("reason")) not in ("purge_incomplete", "contention"):
                raise
            return _item(memory_id, due, "done" if reason == "purge_incomplete" else "skipped", reason=reason)

    async def _attempt(self, op: Operation, due: Due) -> RetentionItem:
        memory_id = op.request.target
        entry = await op.entry(memory_id)
        age = await op.rely_on(partial(ages.get, tenant=op.tenant, memory_id=memory_id))
        if entry is None or age is None or self._schedule.due(age, op.now) != due:
            # A request, or another worker's sweep, came first.
            raise _NotCarriedOut(None)
        try:
            await _carry_out(op, entry, due)
        except MGPError as refusal:
            reason = refusal.details.get("reason", refusal.code)
            raise _NotCarriedOut(_item(memory_id, due, "skipped", reason=reason)) from None
        derivatives = len(op.draft.purged - {memory_id}) or None
        if self._is_dry_run:
            raise _NotCarriedOut(_item(memory_id, due, "due", derivatives=derivatives))
        return _item(memory_id, due, "done", derivatives=derivatives)


async def _carry_out(op: Operation, entry: Entry, due: Due) -> None:
    # With an admin's reach, anyone could destroy a memory that merely cites an id, by writing that id to lapse.
    op.caller.is_privileged, op.caller.subjects = False, [(entry.subject_kind, entry.subject_id)]
    op.event.is_for_subject = False
    op.event.reason = f"retention: {due.action} after {due.rule}"
    require_allowed(op, due.action, entry)
    if due.action == "expire":
        await advance(op, entry, "expired")
    else:
        await destroy_with_derivatives(op, entry)
    ended = op.draft.purged | {entry.memory_id}
    recovered = await op.rely_on(partial(quarantine.items_about, tenant=op.tenant, ids=ended))
    hidden_at = {name: each.sequence for name, each in (await op.entries(ended)).items()} if recovered else {}
    # A memory that has changed since it was quarantined is no longer that recovery's to restore.
    if any(item.is_hiding and item.sequence == hidden_at[item.memory_id] for item in recovered):
        raise conflict("quarantined", "A recovery can still restore this memory, or one derived from it.")


def _item(memory_id: str, due: Due, outcome: str, **more: object) -> RetentionItem:
    known = {"memory_id": memory_id, "action": due.action, "rule": due.rule, "due_at": format_time(due.at)}
    return RetentionItem.model_validate({**known, "outcome": outcome, **more})
