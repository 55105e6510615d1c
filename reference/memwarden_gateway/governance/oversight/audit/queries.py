"""The operations that read the audit log. Each is recorded in it too."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from memwarden import ScopeViolationError
from memwarden.protocol import AuditEntry, AuditFilters, AuditPage, AuditQuery, AuditTail, AuditTailQuery
from memwarden.protocol._endpoints import AUDIT_TAIL
from memwarden_adapters.sql.session import Session

from ....clock import parse_time
from ....contract.problems import invalid
from ....ledger.audit import audit_log, audit_search
from ....ledger.audit.audit_index import Period
from ....ledger.audit.naming import alias_of
from ....ledger.memories import catalog
from ....overload import overloaded
from ...core.operation import Operation
from ...core.tokens import make_token, read_token

_DEFAULT_LIMIT = 50
_LOOK_EVERY_SECONDS = 0.25
# Replies are closed objects, so a client that sends no more than these is sent no field that it might refuse.
_KNOWN_TO_EVERY_CLIENT = {*AuditFilters.model_fields, "subject", "after", "in_full"}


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
    filters = query.model_dump_json(exclude={"limit", "after", "wait_seconds", "pagination_token"})
    limit = _limit(op, query)
    if query.wait_seconds:
        with _as_follower(op):
            await _wait_for_news(op, query, time.monotonic() + query.wait_seconds)
    if query.pagination_token:
        after, until = map(int, read_token(op, filters, query.pagination_token).split("."))
    else:
        until = await _newest(op)
        until = min(until, query.before - 1) if query.before else until
        after = min(query.after or 0, until)
    is_forward = query.after is not None or bool(query.pagination_token)
    found = await _find(op, query, after, until, limit + is_forward, showings_too=True, newest=not is_forward)
    entries = found[:limit]
    op.event.result_count = len(entries)
    cursor = until if len(found) <= limit else entries[-1].sequence
    if not query.in_full and query.model_fields_set <= _KNOWN_TO_EVERY_CLIENT:
        plain = [entry.model_copy(update={"credential": None, "is_blanked": None}) for entry in entries]
        return AuditTail(entries=plain, cursor=cursor)
    if len(found) <= limit:
        return AuditTail(entries=entries, cursor=cursor)
    return AuditTail(entries=entries, cursor=cursor, next_token=make_token(op, filters, f"{cursor}.{until}"))


def is_read_of_log(operation: str, decision: str) -> bool:
    return operation == AUDIT_TAIL.name and decision == "allow"


@contextmanager
def _as_follower(op: Operation) -> Iterator[None]:
    """Waits are long, so they may take only some of the places that other requests need."""
    followers, most = op.services.followers, max(1, op.services.settings.max_requests // 4)
    if len(followers) >= most:
        raise overloaded("waits for audit events", most, "max_requests")
    followers.add(op)
    try:
        yield
    finally:
        followers.remove(op)


async def _wait_for_news(op: Operation, query: AuditTailQuery, deadline: float) -> None:
    """Reads of the log are no news, or followers would wake themselves and each other without end."""
    if query.after is None or query.before or query.pagination_token:
        raise invalid("payload.wait_seconds", "needs after, and cannot go with before or a token")
    seen, room = min(query.after, await _newest(op)), _limit(op, query)
    while time.monotonic() < deadline:
        if (newest := await _newest(op)) > seen:
            found = await _find(op, query, seen, newest, room, showings_too=True)
            seen, room = newest, room - len(found)
            if not (room and all(is_read_of_log(each.operation, each.event.decision.decision) for each in found)):
                return
        await asyncio.sleep(_LOOK_EVERY_SECONDS)


def _period(query: AuditTailQuery) -> Period | None:
    given = {name: parse_time(text) for name, text in (("start", query.since), ("end", query.until)) if text}
    period = Period(**given)
    if period.end < period.start:
        raise invalid("payload.until", "is before since")
    return period if given else None


def _limit(op: Operation, filters: AuditFilters) -> int:
    return op.page_size(filters.limit or _DEFAULT_LIMIT)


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
    tags_for = partial(audit_search.tags_for, op.hasher, subject=subject, as_agent=as_agent, showings_too=showings_too)
    find = partial(audit_search.find, tenant=op.tenant, until=until, limit=limit, newest=newest)
    if isinstance(filters, AuditTailQuery):
        find = partial(find, decision=filters.decision, period=_period(filters))

    def read(session: Session) -> list[AuditEntry]:
        found = find(session, wanted=tags_for(filters), after=after)
        memory_id = filters.target_memory_id
        # A subject's export records the alias of an id that names them. Only a memory that exists is traced to it.
        if not (showings_too and memory_id and (memory := catalog.get(session, op.tenant, memory_id))):
            return found
        by_alias = tags_for(filters.model_copy(update={"target_memory_id": alias_of(memory_id)}))
        aliased = find(session, wanted=by_alias, after=max(after, memory.first_sequence))
        both = {entry.sequence: entry for entry in (*found, *(_by_its_own_id(each, memory_id) for each in aliased))}
        return [both[sequence] for sequence in (sorted(both)[-limit:] if newest else sorted(both)[:limit])]

    return await op.read(read, heavy=True)


def _by_its_own_id(entry: AuditEntry, memory_id: str) -> AuditEntry:
    alias = alias_of(memory_id)
    disclosed = {memory_id if name == alias else name: mode for name, mode in entry.disclosed.items()}
    return entry.model_copy(update={"disclosed": disclosed})
