"""A sweep, or its dry run, that someone asks for."""

from memwarden.protocol._proof import RetentionPage, RetentionQuery

from ...core.operation import Operation
from ...core.performer import Performer
from ...core.refusals import require_whole_tenant
from ...core.tokens import place_in, token_at
from .schedule import Schedule
from .sweep import Sweep

_DEFAULT_LIMIT = 200


async def sweep_now(op: Operation, query: RetentionQuery, *, is_dry_run: bool) -> RetentionPage:
    require_whole_tenant(op)
    services = op.services
    limit = op.page_size(query.limit or _DEFAULT_LIMIT)
    sweep = Sweep(services, Performer(services), op.tenant, is_dry_run=is_dry_run)
    items, last = await sweep.page(place_in(op, query.pagination_token), limit)
    op.event.result_count = len(items)
    return RetentionPage(
        items=items, has_periods=Schedule(services.settings).has_periods, next_token=token_at(op, last)
    )
