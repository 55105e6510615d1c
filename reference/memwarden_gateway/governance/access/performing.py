"""Makes every operation's commit depend on its key still working, and counts how operations end."""

from functools import partial

from memwarden import MGPError

from ...ledger.access import api_keys
from ...ledger.checks import key_working
from ...metrics import Metrics
from ..core.identity import LAPSED_KEY, NOBODY, no_context, unauthenticated
from ..core.operation import Operation
from ..core.performer import Performer, T, Work
from ..core.request import Request
from ..core.services import Services


class WatchfulPerformer(Performer):
    def __init__(self, services: Services, metrics: Metrics) -> None:
        super().__init__(services)
        self._metrics = metrics

    async def perform(self, request: Request, work: Work[T]) -> T:
        key_id = request.caller.identity.key_id

        async def checked(op: Operation) -> tuple[T, str]:
            if key_id and op.is_hopeful:
                op.pending.change.checks.append(key_working(op.tenant, key_id, op.now))
            elif key_id:
                await _require_working(op, key_id)
            return await work(op), op.event.decision.decision

        try:
            result, decision = await super().perform(request, checked)
        except MGPError as error:
            self._metrics.count_failure(request.endpoint.name, error)
            raise
        self._metrics.count_decision(request.endpoint.name, decision)
        return result


async def _require_working(op: Operation, key_id: str) -> None:
    if await op.rely_on(partial(api_keys.has_lapsed, tenant=op.tenant, key_id=key_id, now=op.now)):
        event = op.event
        event.role, event.context, event.target, event.is_for_subject = "none", no_context(event.action), NOBODY, False
        raise unauthenticated(LAPSED_KEY)
