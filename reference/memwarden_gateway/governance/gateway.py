"""The one path: authenticate, validate, scope, decide, act and audit, present."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from memwarden import BackendError, InvalidObjectError, MGPError
from memwarden.protocol import (
    Capabilities,
    InitializeRequest,
    InitializeResult,
    TaskReply,
    TaskRequest,
    WireModel,
    WritePayload,
)
from memwarden.protocol import _endpoints as endpoints
from memwarden.protocol._endpoint import Endpoint
from memwarden_adapters.calling import backend_error

from ..contract.json_schemas import Envelope, request_model
from ..contract.validation import read_request
from ..ledger.reports import backlog
from ..metrics import Metrics
from . import discovery
from .access.door import Door
from .access.keyring import Keyring
from .access.operators import require_operator
from .access.performing import WatchfulPerformer
from .access.permissions import as_admitted, route_refusal
from .access.sessions import Sessions
from .core.discretion import discreet
from .core.identity import Caller, Identity, unauthenticated
from .core.pacing import next_stage
from .core.request import Request
from .core.services import Services
from .review.holding import held_if_needed
from .routes import HANDLERS
from .transfer.tasks import steps
from .transfer.tasks.polls import TaskPolls
from .transfer.tasks.runner import TaskRunner
from .writing import queued
from .writing.batch import write_batch
from .writing.write import write

_READY_WITHIN_SECONDS = 5


class Gateway:
    def __init__(self, services: Services, keyring: Keyring) -> None:
        self.services = services
        self.settings = services.settings
        self.identify = keyring.identify
        self.require_operator = partial(require_operator, keyring, self.settings.metrics_token)
        self.metrics = Metrics()
        self.performer = WatchfulPerformer(services, self.metrics)
        self._door = Door(services, self.performer)
        self.sessions = Sessions(services, keyring, self._door, self.performer)
        runner = TaskRunner(services, self.performer)
        self._polls = TaskPolls(services, self.performer, runner, self._turn_away)
        self.close = runner.stop

    async def call(
        self, endpoint: Endpoint[Any], document: Any, identity: Identity, header_tenant: str | None, *, is_large: bool
    ) -> WireModel:
        """Performs an enveloped request. Whether it returns or raises, the outcome is already in the audit log.

        The exceptions are a request that fails validation, whose word on who made it cannot be stored, and the floods
        that `Door` keeps out.
        """
        throttled = self._door.throttle(identity)
        read = partial(read_request, request_model(endpoint), document, self.settings)
        try:
            envelope: Envelope = await asyncio.to_thread(read) if is_large else read()
        except InvalidObjectError as error:
            _require_known(identity)
            raise throttled or error from None
        await next_stage()
        may_commit_often = endpoint is endpoints.WRITE_BATCH or endpoint.name.startswith("ext/")
        if may_commit_often and not throttled and await self._door.has_lapsed(identity):
            identity = identity.lapsed()
        caller, payload = Caller(identity, envelope.policy_context, header_tenant), envelope.payload
        request = Request(caller, endpoint, envelope.request_id, _target_of(endpoint, payload))
        refusal = throttled or caller.refusal(self.settings) or caller.overclaim()
        if refusal := refusal or route_refusal(endpoint, identity, payload):
            request = await queued.as_turned_away(self.services.ledger, request, payload)
            raise await self._turn_away(discreet(self.services.ledger.hasher, request, payload), refusal)
        if (admitted := as_admitted(endpoint, identity)) is not identity:
            request = replace(request, caller=Caller(admitted, caller.context, header_tenant))
        if endpoint is endpoints.WRITE_BATCH:
            return await write_batch(payload.items, partial(self._write_item, request))
        is_task = endpoint.can_be_task and payload.execution_mode == "async"
        handler = steps.accept if is_task else HANDLERS[endpoint]
        return await self.performer.perform(request, lambda op: held_if_needed(op, handler, payload))

    async def call_task(
        self, endpoint: Endpoint[TaskReply], document: Any, identity: Identity, header_tenant: str | None
    ) -> TaskReply:
        throttled = self._door.throttle(identity)
        asked = read_request(endpoint.payload, document, self.settings)
        assert isinstance(asked, TaskRequest)
        return await self._polls.answer(endpoint, asked, identity, header_tenant, throttled)

    def capabilities(self, identity: Identity) -> Capabilities:
        self.admit_unrecorded(identity)
        return discovery.capabilities(self.services.router, self.services.meaning)

    def initialize(self, document: Any, identity: Identity) -> InitializeResult:
        self.admit_unrecorded(identity)
        return discovery.initialize(read_request(InitializeRequest, document, self.settings))

    async def work_owed(self) -> dict[str, int] | None:
        """None while the ledger is not answering."""
        try:
            async with asyncio.timeout(_READY_WITHIN_SECONDS):
                return await self.services.ledger.read(backlog.work_owed, heavy=True)
        except (TimeoutError, BackendError):
            return None

    async def check_ready(self) -> None:
        router = self.services.router
        try:
            async with asyncio.timeout(_READY_WITHIN_SECONDS):
                await self.services.ledger.probe()
                await router.check(router.serving)
        except TimeoutError:
            raise backend_error(router.serving, "timeout", "Storage is not answering.", retryable=True) from None

    def admit_unrecorded(self, identity: Identity) -> None:
        _require_known(identity)
        if throttled := self._door.throttle(identity):
            raise throttled

    async def _turn_away(self, request: Request, refusal: MGPError) -> MGPError:
        try:
            await self._door.turn_away(request, refusal)
        except MGPError as failure:
            refusal = failure
        self.metrics.count_failure(request.endpoint.name, refusal)
        return refusal

    async def _write_item(self, batch: Request, place: int, item: WritePayload) -> WireModel:
        request = replace(batch, item=place, target=_target_of(batch.endpoint, item))
        return await self.performer.perform(request, lambda op: held_if_needed(op, write, item))


def _target_of(endpoint: Endpoint[Any], payload: WireModel) -> str:
    named = payload.memory if isinstance(payload, WritePayload) else payload
    # The first part of the route's own name, as in __search__, __write__ and __audit__.
    return getattr(named, "memory_id", None) or f"__{endpoint.name.removeprefix('ext/').partition('/')[0]}__"


def _require_known(identity: Identity) -> None:
    if identity.role is None:
        raise unauthenticated(identity.problem)
