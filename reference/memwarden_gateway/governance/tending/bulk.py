"""What the bulk operations share: going through a selection, and changing each memory in an operation of its own."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias, TypeVar

from memwarden import BackendError, MGPError
from memwarden.protocol._finding import Selection
from memwarden.protocol._tending import LeftAlone

from ...contract.problems import invalid
from ...ledger.access import api_keys
from ...ledger.commits import Stale
from ...ledger.memories.catalog import Entry
from ..core import reach
from ..core.identity import LAPSED_KEY, Caller, unauthenticated
from ..core.operation import Operation
from ..core.performer import Performer, Withdrawn
from ..core.refusals import conflict
from ..core.request import Request
from ..core.services import Services
from ..reading.finding.selecting import selected

T = TypeVar("T")
Place: TypeAlias = tuple[int, str]
RequestFor: TypeAlias = Callable[[Entry], Request]

DEFAULT_LIMIT = 200
_MOST_REPORTED = 1000
# Enough to share commits, and few enough that requests get their turn.
_AT_ONCE = 16


class Unchanged(Withdrawn):
    """Ends one memory's operation without a commit."""


class OneByOne:
    """A memory that cannot be changed leaves no audit event, and stops none of the others."""

    def __init__(
        self,
        services: Services,
        request_for: RequestFor,
        *,
        is_for_subject: bool = True,
        states: Collection[str] = ("active",),
    ) -> None:
        self.left_alone: list[LeftAlone] = []
        self.left_alone_count = 0
        self._performer = Performer(services)
        self._request_for = request_for
        self._is_for_subject = is_for_subject
        self._states = states

    async def attempt(self, entry: Entry, work: Callable[[Operation], Awaitable[T]]) -> T | None:
        """`work` runs only while the memory is still as `entry` has it, so a pin that came meanwhile holds."""

        async def guarded(op: Operation) -> T:
            op.event.is_for_subject = self._is_for_subject
            try:
                await _require_as_selected(op, entry, self._states)
                return await work(op)
            except MGPError as refusal:
                self._leave(entry, refusal)
                raise Unchanged from None

        try:
            return await self._performer.perform(self._request_for(entry), guarded)
        except BackendError as failure:
            self._leave(entry, failure)
        except Unchanged:
            pass
        return None

    def _leave(self, entry: Entry, why: MGPError) -> None:
        self.left_alone_count += 1
        if self.left_alone_count <= _MOST_REPORTED:
            reason = why.details.get("reason", why.code)
            left = LeftAlone(memory_id=entry.memory_id, error_code=why.code, reason=reason, message=why.message)
            self.left_alone.append(left)


async def _require_as_selected(op: Operation, entry: Entry, states: Collection[str]) -> None:
    if key_id := op.caller.identity.key_id:
        has_lapsed = await op.rely_on(partial(api_keys.has_lapsed, tenant=op.tenant, key_id=key_id, now=op.now))
        if has_lapsed:
            raise unauthenticated(LAPSED_KEY)
    if overclaim := op.caller.overclaim():
        raise overclaim
    present = await op.entry(entry.memory_id)
    if present is None or present.state_at(op.now) not in states:
        raise Unchanged
    if present.sequence != entry.sequence:
        raise conflict("changed_meanwhile", "The memory changed after it was selected.", present)


def requests_of(op: Operation) -> RequestFor:
    """Where a selection reaches across an agent's subjects, each change is made acting for the memory's own."""

    def request_for(entry: Entry) -> Request:
        caller = op.caller
        if not reach.is_in_scope(caller, entry):
            subject = caller.context.acting_for_subject.model_copy(
                update={"kind": entry.subject_kind, "id": entry.subject_id}
            )
            context = caller.context.model_copy(update={"acting_for_subject": subject})
            caller = Caller(caller.identity, context, caller.header_tenant)
        return replace(op.request, caller=caller, target=entry.memory_id)

    return request_for


def unpinned(selection: Selection) -> Selection:
    if selection.is_pinned:
        raise invalid("payload.selection.is_pinned", "cannot be true, since pinned memories are left alone")
    if set(selection.states or ()) - {"active"}:
        raise invalid("payload.selection.states", "can hold only active")
    return selection.model_copy(update={"is_pinned": False})


class Scan:
    """The selected memories, oldest first."""

    def __init__(self, op: Operation, selection: Selection, after: Place | None = None) -> None:
        self.after = after
        """The last that was taken."""
        self._entries = _resuming(op, selection, after)
        self._next: Entry | None = None

    async def has_more(self) -> bool:
        self._next = self._next or await anext(self._entries, None)
        return self._next is not None

    async def take(self, most: int) -> list[Entry]:
        taken: list[Entry] = []
        while len(taken) < most and await self.has_more():
            assert self._next
            taken.append(self._next)
            self.after, self._next = _place_of(self._next), None
        return taken


async def _resuming(op: Operation, selection: Selection, after: Place | None) -> AsyncIterator[Entry]:
    """An operation that started over would not report what it had changed already."""
    while True:
        with suppress(Stale):
            async for each in selected(op, selection, after):
                after = _place_of(each.entry)
                yield each.entry
            return


def _place_of(entry: Entry) -> Place:
    return entry.created_at, entry.memory_id


async def side_by_side(work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    waiting = iter(items)

    async def worker() -> None:
        for item in waiting:
            await work(item)

    for result in await asyncio.gather(*(worker() for _ in range(_AT_ONCE)), return_exceptions=True):
        if result is not None:
            raise result
