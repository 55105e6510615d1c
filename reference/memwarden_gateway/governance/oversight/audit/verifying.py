"""The operation that checks the tenant's audit chain. Nothing is remembered, so each check starts from event 1."""

from functools import partial

from memwarden.protocol._oversight import ChainProgress, ChainQuery

from ....ledger.verifying.stepwise import check_stretch
from ...core.operation import Operation
from ...core.refusals import require_whole_tenant
from ...core.tokens import make_token, read_token


async def verify(op: Operation, query: ChainQuery) -> ChainProgress:
    require_whole_tenant(op)
    bookmark = read_token(op, "", query.pagination_token) if query.pagination_token else None
    check = partial(check_stretch, tenant=op.tenant, bookmark=bookmark)
    checked, events, problem, bookmark = await op.services.ledger.read(check, heavy=True, snapshot=True)
    op.event.result_count = checked
    next_token = make_token(op, "", bookmark) if bookmark else None
    return ChainProgress(checked=checked, events=events, problem=problem, next_token=next_token)
