"""The one path: authenticate, validate, scope, decide, act and audit, present."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from memwarden import InvalidObjectError
from memwarden.protocol import (
    Capabilities,
    InitializeRequest,
    InitializeResult,
    TaskReply,
    TaskRequest,
    WireModel,
    WritePayload,
    WriteResult,
)
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoints import Endpoint
from memwarden_adapters.router import backend_error

from ..contract.json_schemas import Envelope, request_model
from ..contract.validation import read_request
from . import audit, discovery, lifecycle, task_steps
from .batch import write_batch
from .exporting import export
from .get import get
from .identity import Caller, Identity, Keyring, unauthenticated
from .importing import import_memories
from .neighbors import neighbors
from .operation import Operation, Request, Services
from .performer import Performer
from .purge import purge
from .search import search
from .task_polls import TaskPolls
from .task_runner import TaskRunner
from .tenants import list_tenants
from .update import update
from .write import write

Handler: TypeAlias = Callable[[Operation, Any], Awaitable[Any]]

_HANDLERS: dict[Endpoint[Any], Handler] = {
    endpoints.WRITE: write,
    endpoints.SEARCH: search,
    endpoints.GET: get,
    endpoints.UPDATE: update,
    endpoints.EXPIRE: lifecycle.expire,
    endpoints.REVOKE: lifecycle.revoke,
    endpoints.DELETE: lifecycle.delete,
    endpoints.PURGE: purge,
    endpoints.AUDIT_QUERY: audit.query_audit,
    endpoints.AUDIT_TAIL: audit.tail_audit,
    endpoints.EXPORT: export,
    endpoints.SYNC: export,
    endpoints.IMPORT: import_memories,
    endpoints.TENANTS: list_tenants,
    endpoints.NEIGHBORS: neighbors,
}
_READY_WITHIN_SECONDS = 5


class Gateway:
    def __init__(self, services: Services, keyring: Keyring) -> None:
        self.services = services
        self.settings = services.settings
        self.identify = keyring.identify
        self._performer = Performer(services)
        runner = TaskRunner(services, self._performer)
        self._polls = TaskPolls(services, self._performer, runner)
        self.close = runner.stop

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
        caller, payload = Caller(identity, envelope.policy_context, header_tenant), envelope.payload
        request = Request(caller, endpoint, envelope.request_id, _target_of(endpoint, payload))
        if refusal := caller.refusal(self.settings):
            raise await self._performer.turn_away(request, refusal)
        if endpoint is endpoints.WRITE_BATCH:
            return await write_batch(payload.items, partial(self._write_item, request))
        is_task = endpoint.can_be_task and payload.execution_mode == "async"
        handler = task_steps.accept if is_task else _HANDLERS[endpoint]
        return await self._performer.perform(request, lambda op: handler(op, payload))

    async def call_task(
        self, endpoint: Endpoint[TaskReply], document: Any, identity: Identity, header_tenant: str | None
    ) -> TaskReply:
        asked = read_request(endpoint.payload, document, self.settings)
        assert isinstance(asked, TaskRequest)
        return await self._polls.answer(endpoint, asked, identity, header_tenant)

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

    async def _write_item(self, batch: Request, place: int, item: WritePayload) -> WriteResult:
        request = replace(batch, item=place, target=_target_of(batch.endpoint, item))
        return await self._performer.perform(request, lambda op: write(op, item))


def _target_of(endpoint: Endpoint[Any], payload: WireModel) -> str:
    named = payload.memory if isinstance(payload, WritePayload) else payload
    # The first part of the route's own name, as in __search__, __write__ and __audit__.
    return getattr(named, "memory_id", None) or f"__{endpoint.name.removeprefix('ext/').partition('/')[0]}__"


def _require_known(identity: Identity) -> None:
    if identity.role is None:
        raise unauthenticated()
