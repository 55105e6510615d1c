"""Lists the tenants, for an admin who must move or inspect them all."""

import base64
from functools import partial

from memwarden.protocol import TenantSize, TenantsPage, TenantsQuery

from ..ledger import feed
from .operation import Operation
from .tokens import make_token, read_token

_DEFAULT_LIMIT = 100


async def list_tenants(op: Operation, query: TenantsQuery) -> TenantsPage:
    op.require("export")
    op.event.is_for_subject = False
    after = base64.urlsafe_b64decode(read_token(op, "", query.pagination_token) if query.pagination_token else "")
    limit = op.page_size(query.limit or _DEFAULT_LIMIT)
    found = await op.read(partial(feed.tenant_sizes, after=after.decode(), limit=limit + 1), heavy=True)
    page = [TenantSize(tenant_id=tenant, memories=size) for tenant, size in found[:limit]]
    op.event.result_count = len(page)
    if len(found) <= limit:
        return TenantsPage(tenants=page)
    last = base64.urlsafe_b64encode(page[-1].tenant_id.encode()).decode()
    return TenantsPage(tenants=page, next_token=make_token(op, "", last))
