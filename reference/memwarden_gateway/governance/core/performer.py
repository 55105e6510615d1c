"""Runs an operation until it commits or is refused. Either way, the outcome is in the audit log."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias, TypeVar
from weakref import WeakValueDictionary

import structlog

from memwarden import MGPError
from memwarden_adapters.calling import backend_error
from memwarden_adapters.sql.session import Session

from ...ledger.checks import Check
from ...ledger.commits import Change, Stale
from ...policy.hook import denial
from .operation import Operation
from .request import Request
from .services import Services

T = TypeVar("T")
Work: TypeAlias = Callable[[Operation], Awaitable[T]]

_MOST_ATTEMPTS = 100

log = structlog.get_logger()


class Withdrawn(Exception):
    """The work is no longer wanted, and nobody awaits an answer. Nothing is recorded."""


class Performer:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._queues: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def perform(self, request: Request, work: Work[T]) -> T:
        services = self._services
        # A wasted attempt costs little only where content joins the ledger's transaction.
        for is_hopeful in (services.content.is_joined, False):
            try:
                return await self._attempt(Operation(services, request, is_hopeful=is_hopeful), work)
            except Stale:
                continue
        # The ledger's checks settle races. This queue only stops the losers from all colliding again.
        is_write = request.endpoint.action == "write"
        async with self._queues.setdefault((request.caller.tenant, "" if is_write else request.target), asyncio.Lock()):
            for _ in range(_MOST_ATTEMPTS):
                op = Operation(services, request)
                with suppress(Stale):
                    return await self._attempt(op, work)
        error = backend_error("ledger", "contention", "Other requests kept changing this memory.", retryable=True)
        await self._record_failure(op, error)
        raise error

    async def turn_away(self, request: Request, refusal: MGPError) -> MGPError:
        """Records a caller who is not let in, and returns the refusal."""
        op = Operation(self._services, request)
        op.event.is_for_subject = False
        await self._record_failure(op, refusal)
        return refusal

    async def _attempt(self, op: Operation, work: Work[T]) -> T:
        content = self._services.content
        try:
            result = await work(op)
            assert op.event.decision.decision != "deny" or op.refusal, "an operation answered without being allowed"
            await self._services.ledger.commit(await op.finished_change())
        except (Stale, Withdrawn):
            await content.abandon(op.pending)
            raise
        except Exception as error:
            await self._fail_unless_stored(op, error if isinstance(error, MGPError) else internal_error(error))
        # These refer back to the operation, which would otherwise wait for the garbage collector.
        del op.pending.change.checks[:], op.pending.change.steps[:]
        if op.refusal:
            raise op.refusal
        for confirm in op.after_commit:
            await confirm()
        if op.pending.removals:
            await content.debts.pay(op.pending.removals)
        return result

    async def _fail_unless_stored(self, op: Operation, failure: MGPError) -> None:
        """A commit can succeed and still be reported as failed. Starting over would take it for another's work."""
        change, is_stored = op.pending.change, False

        def is_absent(session: Session) -> bool:
            nonlocal is_stored
            is_stored = change.last_appended is not None and change.last_appended.is_stored(session)
            return not is_stored

        try:
            # A refusal rests on the same reads as a change would. If they are stale, so is it.
            await self._record_failure(op, failure, [is_absent, *change.checks])
        except Stale:
            if is_stored:
                return
            raise
        finally:
            if not is_stored:
                await self._services.content.abandon(op.pending)
        raise failure from None

    async def _record_failure(self, op: Operation, error: MGPError, checks: Sequence[Check] = ()) -> None:
        """If this cannot be recorded either, the caller hears of that failure in place of its own."""
        event = replace(
            op.event,
            decision=denial(error.details.get("reason", error.code), error.details.get("applied_rules", [])),
            links=[link for link in op.event.links if link.relation == "conflicts_with"],
            disclosed={},
            written=[],
            result_count=None,
        )
        await self._services.ledger.commit(Change(op.tenant, checks=list(checks), events=[event]))


def internal_error(error: Exception) -> MGPError:
    # The exception's own message may quote a memory, so only its type and place are logged.
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log.error("unexpected failure", cause=type(error).__name__, at=frames[-3:])
    return backend_error("gateway", "internal_error", "The gateway failed; its log says where.", retryable=False)
