"""The find operation: one page of a selection, listed or ranked."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from memwarden.protocol import Json, PartialFailure, SearchPayload
from memwarden.protocol._finding import FindPayload
from memwarden_adapters.sql.session import Session

from ....contract.problems import invalid
from ....ledger.memories import catalog
from ....ledger.memories.catalog import Entry
from ...content.stored_form import wire_form
from ...core import reach
from ...core.operation import Operation
from ...core.tokens import make_token, read_token
from ...core.views import Rendered
from ..criteria import Criteria, read_criteria
from ..matching import Finder
from ..search import page_of, partial_failure, within_size
from ..search_space import Match
from ..turns.searching import together, turns_around
from .selecting import Selected, Selector

_DEFAULT_LIMIT = 10
_PAGING = {"limit", "pagination_token", "with_total"}
_OF_A_SEARCH = ("score_kind", "retrieval_mode")


async def find(op: Operation, payload: FindPayload) -> Rendered:
    if payload.query:
        op.require("search")
        if op.caller.identity.is_veiled:
            # Somebody who inspects memories at the console must not make them look used.
            op.event.action = "read"
    else:
        # A list is no recall. Without ids it can dump a store, as an export can.
        op.event.action = "read"
        op.require("export" if payload.memory_ids is None else "search")
    for name in ("newest_first", "with_total") if payload.query else ("turns_before", "turns_after"):
        if getattr(payload, name):
            raise invalid(f"payload.{name}", "cannot go with a query" if payload.query else "needs a query")
    if payload.with_purged and payload.memory_ids is None:
        raise invalid("payload.with_purged", "needs memory_ids")
    answer = _ranked if payload.query else _listed
    page = await answer(op, payload, Selector(op, payload), payload.model_dump_json(exclude=_PAGING))
    if payload.with_purged:
        page["purged_ids"] = await _purged_among(op, payload.memory_ids or [])
    return Rendered(**{name: value for name, value in page.items() if value is not None})


async def _purged_among(op: Operation, ids: Sequence[str]) -> list[str]:
    def buried(session: Session) -> list[str]:
        return [each for each in dict.fromkeys(ids) if catalog.buried_in(session, op.tenant, each)]

    candidates = await op.read(buried, heavy=True)
    stored = await op.entries(candidates)
    found = {name for name, entry in stored.items() if reach.can_find(op.caller, entry)}
    return [each for each in candidates if each not in found and await op.was_purged(each)]


async def _listed(op: Operation, payload: FindPayload, selector: Selector, asked: str) -> Json:
    listed = partial(selector.listed, newest_first=bool(payload.newest_first))
    token, limit = payload.pagination_token, op.page_size(payload.limit or _DEFAULT_LIMIT)
    after = _position(read_token(op, asked, token)) if token else None
    found: list[Selected] = []
    total = 0
    async for each in listed(after):
        total += 1
        if total <= limit + 1:
            found.append(each)
        elif after or not payload.with_total:
            break
    if after and payload.with_total:
        total = sum([1 async for _ in listed()])
    page = within_size(found[:limit], op.services.settings.max_body_bytes)
    entries = [each.entry for each in page]
    memories = await op.load_intact_as(wire_form, entries)
    show = partial(op.show_on_wire, if_expired=True, if_withdrawn=op.caller.is_privileged)
    views = {name: show(e, memories[name], decision) for e, decision, _ in page if (name := e.memory_id) in memories}
    op.rely_on_standing(entries)
    op.event.result_count = len(views)
    facts = await _facts(selector, page)
    failure = partial_failure(op, selector.lost + [entry for entry in entries if entry.memory_id not in memories])
    return {
        "results": [view | facts[name] for name, view in views.items()],
        "total": total if payload.with_total else None,
        "next_token": make_token(op, asked, _state(entries[-1])) if len(found) > len(page) else None,
        "partial_failure": failure and failure.to_wire(),
    }


def _state(last: Entry) -> str:
    return json.dumps([last.created_at, last.memory_id]).encode().hex()


def _position(state: str) -> tuple[int, str]:
    created_at, memory_id = json.loads(bytes.fromhex(state))
    return created_at, memory_id


async def _facts(selector: Selector, found: Sequence[Selected]) -> dict[str, Json]:
    recalled = await selector.recalls_of([each.entry for each in found])
    return {(name := each.entry.memory_id): selector.facts(each, recalled[name]) for each in found}


class _SiftingFinder(Finder):
    """Asks for ever more matches, until enough of them are in the selection."""

    def __init__(self, op: Operation, criteria: Criteria, selector: Selector) -> None:
        self._deeper = replace(criteria)
        super().__init__(op, self._deeper)
        self.admitted: dict[str, Selected] = {}
        self._wanted = criteria.limit + 1
        self._selector = selector
        self._sifted: set[str] = set()

    async def matches(self, skipped: int, skip: Callable[[Entry], bool]) -> list[Match]:
        while True:
            matches = await super().matches(skipped, skip)
            admitted = await self.sift([match.entry for match in matches])
            kept = [match for match in matches if match.entry.memory_id in admitted]
            if len(kept) >= self._wanted or len(matches) <= self._deeper.limit:
                return kept[: self._wanted]
            self._deeper.limit *= 4

    async def sift(self, entries: Sequence[Entry]) -> Mapping[str, Selected]:
        new = [entry for entry in entries if entry.memory_id not in self._sifted]
        self._sifted.update(entry.memory_id for entry in new)
        self.admitted |= {each.entry.memory_id: each async for each in self._selector.among(new)}
        return self.admitted


async def _ranked(op: Operation, payload: FindPayload, selector: Selector, asked: str) -> Json:
    criteria = await _criteria(op, payload, selector)
    finder = _SiftingFinder(op, criteria, selector)
    wire, matches, _ = await page_of(op, criteria, finder, asked)
    turns = await turns_around(op, criteria, matches, payload.turns_before, payload.turns_after, finder.sift)
    facts = await _facts(selector, [finder.admitted[name] for name in op.event.disclosed])
    results = []
    for result, before, after in zip(wire["results"], turns.before, turns.after, strict=True):
        result = {name: value for name, value in result.items() if name not in _OF_A_SEARCH}
        if payload.turns_before or payload.turns_after:
            for side, views in (("before", before), ("after", after)):
                result[side] = [view.to_wire() | facts[view.memory_id] for view in views]
        results.append(result | facts[result["memory"]["memory_id"]])
    searching = PartialFailure(**wire["partial_failure"]) if "partial_failure" in wire else None
    failure = together(searching, turns.failure, partial_failure(op, selector.lost))
    return {
        "results": results,
        "turns_truncated": turns.is_truncated or None,
        "next_token": wire.get("next_token"),
        "partial_failure": failure and failure.to_wire(),
    }


async def _criteria(op: Operation, payload: FindPayload, selector: Selector) -> Criteria:
    if {"revoked", "deleted"} & {*(payload.states or ())}:
        raise invalid("payload.states", "revoked and deleted memories can be listed, but not searched")
    names = ("query", "subject", "scope", "types", "limit", "pagination_token")
    search = SearchPayload(**{name: value for name in names if (value := getattr(payload, name))})
    return replace(
        read_criteria(search, op.services.settings, op.services.shelves.analyser),
        since=selector.since,
        until=selector.until,
        include_expired=bool(payload.states),
        partitions=await selector.partitions(),
        with_own_writes=payload.across == "own_writes",
    )
