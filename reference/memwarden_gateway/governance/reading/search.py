"""The search operation: one page of matches, each shown as policy allows."""

import asyncio
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol, TypeVar

from memwarden import BackendError
from memwarden.protocol import FailedBackend, Json, PartialFailure, SearchPage, SearchPayload
from memwarden_adapters.routing.copies import Unreachable
from memwarden_adapters.text.analysis import Clause, words_among

from ...ledger.memories.catalog import Entry
from ..content.store import damaged
from ..content.stored_form import wire_form
from ..content.texts import searchable_text
from ..core.operation import Operation
from ..core.pacing import LIGHT_TEXT, next_stage
from ..core.tokens import make_token, read_token, short_hash
from ..core.views import Rendered
from .criteria import Criteria, read_criteria
from .matching import Finder, score_kind_of
from .ranking.explaining import explain
from .search_space import Match

_EXPLANATIONS = {
    "masked": "Result masked due to policy.",
    "metadata_only": "Result metadata only due to policy.",
}


class _HasEntry(Protocol):
    @property
    def entry(self) -> Entry: ...


_FoundT = TypeVar("_FoundT", bound=_HasEntry)


class _Progress:
    """What earlier pages covered.

    Scores shift whenever a memory is written, so no offset or last score can say where a page starts. The token lists
    the memories already shown instead, and the point in the ledger after which new ones are ignored.
    """

    def __init__(self, op: Operation, state: str | None) -> None:
        self._op = op
        horizon, *seen = state.split(".") if state else [""]
        self._horizon = int(horizon) if horizon else None
        self.seen = set(seen)

    def covers(self, entry: Entry) -> bool:
        if self._horizon is not None and entry.first_sequence > self._horizon:
            return True
        return bool(self.seen) and short_hash(self._op, entry.memory_id) in self.seen

    def add(self, entries: Sequence[Entry]) -> None:
        self.seen.update(short_hash(self._op, entry.memory_id) for entry in entries)

    async def state(self, finder: Finder) -> str:
        return ".".join([str(self._horizon or await finder.horizon()), *self.seen])


class Found(NamedTuple):
    wire: Json
    """The fields of a `SearchPage`."""
    matches: list[Match]
    """One for each of the page's results."""
    criteria: Criteria

    @property
    def page(self) -> SearchPage:
        return SearchPage(**self.wire)


async def search(op: Operation, payload: SearchPayload) -> Rendered:
    return Rendered(**(await find_page(op, payload)).wire)


async def find_page(op: Operation, payload: SearchPayload) -> Found:
    op.require("search")
    criteria = read_criteria(payload, op.services.settings, op.services.shelves.analyser)
    return await page_of(op, criteria, Finder(op, criteria))


async def page_of(op: Operation, criteria: Criteria, finder: Finder, asked: str | None = None) -> Found:
    """`asked` identifies the query to page tokens, where the criteria alone do not."""
    progress = _Progress(op, read_token(op, asked or repr(criteria), criteria.token) if criteria.token else None)
    lost: list[Entry] = []
    while True:
        matches = await finder.matches(len(progress.seen), progress.covers) if criteria.text else []
        await next_stage()
        page = within_size(matches[: criteria.limit], op.services.settings.max_body_bytes)
        entries = [match.entry for match in page]
        try:
            memories = await op.load_intact_as(wire_form, entries)
        except Unreachable as error:
            finder.leave_out(error)
            continue
        if not (newly_lost := [entry for entry in entries if entry.memory_id not in memories]):
            break
        lost += newly_lost
        progress.add(newly_lost)
    lost += await finder.unranked()
    await next_stage()

    def results_of_page() -> list[Json]:
        return [_result(op, match, memories[match.entry.memory_id], criteria.clauses) for match in page]

    is_light = sum(entry.size for entry in entries) + len(criteria.text) * len(entries) <= LIGHT_TEXT
    results = results_of_page() if is_light else await asyncio.to_thread(results_of_page)
    passed = [entry for match in page if match.route for entry in match.route.passed]
    op.rely_on_standing(entries + passed, None if criteria.partitions else finder.stamps)
    op.event.result_count = len(results)
    wire: Json = {"results": results}
    if criteria.effective_intent:
        wire["effective_intent"] = criteria.effective_intent
    if len(matches) > len(page):
        progress.add(entries)
        wire["next_token"] = make_token(op, asked or repr(criteria), await progress.state(finder))
    if failure := partial_failure(op, lost, finder.failures):
        wire["partial_failure"] = failure.to_wire()
    return Found(wire, page, criteria)


def within_size(matches: list[_FoundT], limit: int) -> list[_FoundT]:
    sizes_before = accumulate((match.entry.size for match in matches), initial=0)
    return [match for match, size in zip(matches, sizes_before, strict=False) if size < limit]


def _result(op: Operation, match: Match, memory: Json, clauses: Sequence[Clause]) -> Json:
    # An expired memory gets this far only when the search asked for it.
    view = op.show_on_wire(match.entry, memory, match.decision, if_expired=True)
    mode, terms = view["return_mode"], []
    if mode not in _EXPLANATIONS:
        tokens = match.tokens if mode == "raw" else None
        tokens = tokens or op.services.shelves.analyser.tokens(searchable_text(view["memory"]["content"]))
        terms = words_among(clauses, tokens)
    return {
        **view,
        "score": float(match.score),
        "score_kind": score_kind_of(op.services.router.description),
        "backend_origin": match.member or op.services.router.origin(match.entry.backend, match.entry.handle),
        "retrieval_mode": match.mode,
        "matched_terms": terms,
        "explanation": _EXPLANATIONS.get(mode) or _explanation(match, len(terms), len(clauses)),
    }


def _explanation(match: Match, matched: int, asked: int) -> str:
    """Says nothing of the memories on a route, which the page may not show."""
    if match.mode == "direct_lookup":
        return "Found by its id."
    words = explain(match.parts, matched, asked)
    if match.route is None:
        return words
    hops = "One hop" if len(match.route.passed) == 1 else "Two hops"
    through = f'the entity "{match.route.entity}"' if match.route.entity else "a link between memories"
    return f"{hops} from a better match, through {through}. {words}"


def partial_failure(
    op: Operation, lost: Sequence[Entry], failures: Sequence[BackendError] = ()
) -> PartialFailure | None:
    errors = [*failures, *(damaged(op.services.router, entry) for entry in {e.memory_id: e for e in lost}.values())]
    return PartialFailure(failed_backends=list(map(_failed_backend, errors))) if errors else None


def _failed_backend(error: BackendError) -> FailedBackend:
    backend, retryable = error.details["backend"], error.details["retryable"]
    return FailedBackend(backend=backend, error_code=error.code, message=error.message, retryable=retryable)
