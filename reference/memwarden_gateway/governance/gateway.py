"""The one path: authenticate, validate, scope, decide, act and audit, present."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import structlog

from memwarden import InvalidObjectError, MGPError
from memwarden.protocol import Capabilities, InitializeRequest, InitializeResult, WireModel, WritePayload
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoints import Endpoint
from memwarden_adapters.router import backend_error

from ..contract.json_schemas import Envelope, request_model
from ..contract.validation import read_request
from ..ledger.commits import Change, Check, Stale
from ..policy.hook import denial
from . import audit, discovery, lifecycle
from .batch import write_batch
from .get import get
from .identity import Caller, Identity, Keyring, unauthenticated
from .operation import Operation, Request, Services
from .purge import purge
from .search import search
from .update import update
from .write import write

Handler: TypeAlias = Callable[[Operation, Any], Awaitable[Any]]

_HANDLERS: dict[Endpoint[Any], Handler] = {
    endpoints.WRITE: write,
    endpoints.WRITE_BATCH: write,
    endpoints.SEARCH: search,
    endpoints.GET: get,
    endpoints.UPDATE: update,
    endpoints.EXPIRE: lifecycle.expire,
    endpoints.REVOKE: lifecycle.revoke,
    endpoints.DELETE: lifecycle.delete,
    endpoints.PURGE: purge,
    endpoints.AUDIT_QUERY: audit.query_audit,
    endpoints.AUDIT_TAIL: audit.tail_audit,
}
_MOST_ATTEMPTS = 100
_READY_WITHIN_SECONDS = 5

log = structlog.get_logger()


class Gateway:
    def __init__(self, services: Services, keyring: Keyring) -> None:
        self.services = services
        self.settings = services.settings
        self.identify = keyring.identify
        self._queues: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def call(
        self, endpoint: Endpoint[Any], document: Any, identity: Identity, header_tenant: str | None, *, is_large: bool
    ) -> WireModel:
        """Performs an enveloped request. Whether it returns or raises, the outcome is already in the audit log.

        The exception is a request that fails validation, whose word on who made it cannot be stored.
        """
        read = partial(read_request, request_model(endpoint), document, self.settings)
        try:
            envelope: Envelope = await asyncio.to_thread(read) if is_large else read()
        except InvalidObjectError:
            _require_known(identity)
            raise
        request = Request(Caller(identity, envelope.policy_context, header_tenant), endpoint, envelope.request_id)
        if refusal := request.caller.refusal(self.settings):
            op = self._begin(request, envelope.payload)
            op.event.is_for_subject = False
            await self._record_failure(op, refusal)
            raise refusal
        if endpoint is endpoints.WRITE_BATCH:
            return await write_batch(
                envelope.payload.items, lambda at, item: self._perform(replace(request, item=at), item)
            )
        result: WireModel = await self._perform(request, envelope.payload)
        return result

    def capabilities(self, identity: Identity) -> Capabilities:
        _require_known(identity)
        return discovery.capabilities(self.services.router)

    def initialize(self, document: Any, identity: Identity) -> InitializeResult:
        _require_known(identity)
        return discovery.initialize(read_request(InitializeRequest, document, self.settings))

    async def check_ready(self) -> None:
        router = self.services.router
        try:
            async with asyncio.timeout(_READY_WITHIN_SECONDS):
                await self.services.ledger.probe()
                await router.fetch(router.serving, "0", ["0"])
        except TimeoutError:
            raise backend_error(router.serving, "timeout", "Storage is not answering.", retryable=True) from None

    async def close(self) -> None:
        pass

    async def _perform(self, request: Request, payload: WireModel) -> Any:
        # A wasted attempt costs little only where content joins the ledger's transaction.
        for is_hopeful in (self.services.content.is_joined, False):
            op = self._begin(request, payload, is_hopeful=is_hopeful)
            try:
                return await self._attempt(op, payload)
            except Stale:
                contested = (op.tenant, op.event.target if "memory_id" in type(payload).model_fields else "")
        # The ledger's checks settle races. This queue only stops the losers from all colliding again.
        async with self._queues.setdefault(contested, asyncio.Lock()):
            for _ in range(_MOST_ATTEMPTS):
                op = self._begin(request, payload)
                with suppress(Stale):
                    return await self._attempt(op, payload)
        error = backend_error("ledger", "contention", "Other requests kept changing this memory.", retryable=True)
        await self._record_failure(op, error)
        raise error

    async def _attempt(self, op: Operation, payload: WireModel) -> Any:
        content, change = self.services.content, op.pending.change
        try:
            result = await _HANDLERS[op.request.endpoint](op, payload)
            assert op.event.decision.decision != "deny", "an operation answered without being allowed"
            change.events.append(op.event)
            await self.services.ledger.commit(change)
        except Stale:
            await content.abandon(op.pending)
            raise
        except Exception as error:
            failure = error if isinstance(error, MGPError) else internal_error(error)
            try:
                # A refusal rests on the same reads as a change would. If they are stale, so is it.
                await self._record_failure(op, failure, change.checks)
            finally:
                await content.abandon(op.pending)
            raise failure from None
        # These refer back to the operation, which would otherwise wait for the garbage collector.
        del change.checks[:], change.steps[:]
        if op.after_commit:
            await op.after_commit()
        elif op.pending.removals:
            await content.pay(op.pending.removals)
        return result

    def _begin(self, request: Request, payload: WireModel, *, is_hopeful: bool = False) -> Operation:
        named = payload.memory if isinstance(payload, WritePayload) else payload
        fallback = "__audit__" if "audit" in request.endpoint.name else f"__{request.endpoint.action}__"
        return Operation(self.services, request, getattr(named, "memory_id", fallback), is_hopeful=is_hopeful)

    async def _record_failure(self, op: Operation, error: MGPError, checks: Sequence[Check] = ()) -> None:
        """If this cannot be recorded either, the caller hears of that failure in place of its own."""
        event = replace(
            op.event,
            decision=denial(error.details.get("reason", error.code), error.details.get("applied_rules", [])),
            links=[link for link in op.event.links if link.relation == "conflicts_with"],
            disclosed={},
            result_count=None,
        )
        await self.services.ledger.commit(Change(op.tenant, checks=list(checks), events=[event]))


def _require_known(identity: Identity) -> None:
    if identity.role is None:
        raise unauthenticated()


def internal_error(error: Exception) -> MGPError:
    # The exception's own message may quote a memory, so only its type and place are logged.
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log.error("unexpected failure", cause=type(error).__name__, at=frames[-3:])
    return backend_error("gateway", "internal_error", "The gateway failed; its log says where.", retryable=False)
