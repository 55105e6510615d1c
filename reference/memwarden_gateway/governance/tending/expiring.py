"""Expiry by rule."""

from functools import partial

from memwarden.protocol._finding import Selection
from memwarden.protocol._tending import ExpireMatchingPayload, ExpireMatchingResult

from ...contract.problems import invalid
from ...ledger.memories.catalog import Entry
from ..core.operation import Operation
from ..core.replay import canonical_json
from ..core.tokens import make_token, read_token
from ..ending.lifecycle import advance, require_endable
from .bulk import DEFAULT_LIMIT, OneByOne, Place, Scan, Unchanged, requests_of, side_by_side, unpinned

_NOT_RULES = ("across", "states", "is_pinned")


async def expire_matching(op: Operation, payload: ExpireMatchingPayload) -> ExpireMatchingResult:
    op.event.reason = payload.reason
    op.require("search")
    if not _has_rule(payload.selection):
        raise invalid("payload.selection", "has no rule in it, and would expire everything")
    query = canonical_json([payload.selection.to_wire(), bool(payload.dry_run)])
    scan = Scan(op, unpinned(payload.selection), _place_in(op, query, payload.pagination_token))
    one_by_one, limit = OneByOne(op.services, requests_of(op)), op.page_size(payload.limit or DEFAULT_LIMIT)
    expired: list[str] = []
    due: set[str] = set()

    async def expire(entry: Entry, own: Operation) -> bool:
        own.event.reason = payload.reason
        require_endable(own, "expire", entry)
        if payload.dry_run:
            due.add(entry.memory_id)
            raise Unchanged
        await advance(own, entry, "expired")
        return True

    async def attempt(entry: Entry) -> None:
        if await one_by_one.attempt(entry, partial(expire, entry)):
            due.add(entry.memory_id)

    # Those left alone do not count towards the limit, so a plain repeat gets past them.
    while entries := await scan.take(limit - len(expired)):
        await side_by_side(attempt, entries)
        expired += [entry.memory_id for entry in entries if entry.memory_id in due]
    op.event.result_count, has_more = len(expired), await scan.has_more()
    return ExpireMatchingResult(
        memory_ids=expired,
        left_alone=one_by_one.left_alone,
        left_alone_count=one_by_one.left_alone_count,
        has_more=has_more,
        next_token=make_token(op, query, "{}:{}".format(*scan.after)) if has_more and scan.after else None,
    )


def _has_rule(selection: Selection) -> bool:
    given = {name: value for name, value in selection.to_wire().items() if name not in _NOT_RULES}
    # An empty list of tests holds for every memory, and so does a choice that includes one.
    is_vacuous = {"where": not selection.where, "where_any": not all(selection.where_any or ())}
    return any(not is_vacuous.get(name) for name in given)


def _place_in(op: Operation, query: str, token: str | None) -> Place | None:
    if token is None:
        return None
    created_at, _, memory_id = read_token(op, query, token).partition(":")
    return int(created_at), memory_id
