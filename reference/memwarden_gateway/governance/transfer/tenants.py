"""Lists the tenants, for an admin who must move or inspect them all."""

from functools import partial

from memwarden.protocol import TenantSize, TenantsPage, TenantsQuery

from ...ledger.memories import feed
from ..core.operation import Operation
from ..core.tokens import place_in, token_at

_DEFAULT_LIMIT = 100


async def list_tenants(op: Operation, query: TenantsQuery) -> TenantsPage:
    op.require("export")
    op.event.is_for_subject = False
    after = place_in(op, query.pagination_token)
    limit = op.page_size(query.limit or _DEFAULT_LIMIT)
    found = await op.read(partial(feed.tenant_sizes, after=after, limit=limit + 1), heavy=True)
    page = [TenantSize(tenant_id=tenant, memories=size) for tenant, size in found[:limit]]
    op.event.result_count = len(page)
    if len(found) <= limit:
        return TenantsPage(tenants=page)
    return TenantsPage(tenants=page, next_token=token_at(op, page[-1].tenant_id))
