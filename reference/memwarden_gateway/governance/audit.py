"""The operations that read the audit log. Each is recorded in it too."""

from functools import partial

from memwarden import ScopeViolationError
from memwarden.protocol import AuditEntry, AuditFilters, AuditPage, AuditQuery, AuditTail, AuditTailQuery

from ..ledger import audit_log
from .operation import Operation
from .tokens import make_token, read_token

_DEFAULT_LIMIT = 50


async def query_audit(op: Operation, query: AuditQuery) -> AuditPage:
    op.require("read_audit")
    filters = query.model_dump_json(include=set(AuditFilters.model_fields) - {"limit"})
    # The token fixes the end, or paging would chase the events that its own requests add.
    if query.pagination_token:
        after, until = map(int, read_token(op, filters, query.pagination_token).split("."))
    else:
        after, until = 0, await _newest(op)
    limit = _limit(op, query)
    found = await _find(op, query, after, until, limit + 1, showings_too=query.action == "search")
    page = found[:limit]
    op.event.result_count = len(page)
    next_token = make_token(op, filters, f"{page[-1].sequence}.{until}") if len(found) > limit else None
    return AuditPage(events=[entry.event for entry in page], next_token=next_token)


async def tail_audit(op: Operation, query: AuditTailQuery) -> AuditTail:
    op.require("read_audit")
    until, limit, is_following = await _newest(op), _limit(op, query), query.after is not None
    after = min(query.after or 0, until)
    entries = await _find(op, query, after, until, limit, showings_too=True, newest=not is_following)
    op.event.result_count = len(entries)
    return AuditTail(entries=entries, cursor=entries[-1].sequence if is_following and len(entries) == limit else until)


def _limit(op: Operation, filters: AuditFilters) -> int:
    return min(filters.limit or _DEFAULT_LIMIT, op.services.settings.max_page_size)


async def _newest(op: Operation) -> int:
    return (await op.read(lambda session: audit_log.head(session, op.tenant)))[0]


async def _find(
    op: Operation,
    filters: AuditFilters,
    after: int,
    until: int,
    limit: int,
    *,
    showings_too: bool,
    newest: bool = False,
) -> list[AuditEntry]:
    subject = filters.subject if isinstance(filters, AuditTailQuery) else None
    if as_agent := op.caller.identity.role == "agent":
        if subject not in (None, op.caller.context.acting_for_subject):
            raise ScopeViolationError("An agent reads only its acting subject's events.", {"reason": "other_subject"})
        subject = op.caller.context.acting_for_subject
    tags = audit_log.tags_for(op.hasher, filters, subject, as_agent=as_agent, showings_too=showings_too)
    find = partial(audit_log.find, tenant=op.tenant, wanted=tags, after=after, until=until, limit=limit, newest=newest)
    return await op.read(find, heavy=True)
