"""The operation: a page of the ordinary search, and as many of its results' turns as the reply can hold."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from memwarden import BackendError
from memwarden.protocol import PartialFailure, TurnSearchPage, TurnSearchPayload, TurnSearchResult, View
from memwarden_adapters.routing.copies import Unreachable

from ....ledger.memories.catalog import Entry
from ...core.operation import Operation
from ...core.pacing import LIGHT_TEXT
from ..criteria import Criteria
from ..search import find_page, partial_failure
from ..search_space import Match
from .nearest import Side, Sieve, Turn, nearest_turns

# What a view adds to a memory, beyond its text: the redaction, the backend's reference and, for a result, the score.
_VIEW_BYTES = 1024


class Turns(NamedTuple):
    before: list[list[View]]
    after: list[list[View]]
    """For each match, oldest first."""
    is_truncated: bool
    failure: PartialFailure | None


async def search_with_turns(op: Operation, payload: TurnSearchPayload) -> TurnSearchPage:
    found = await find_page(op, payload)
    page, matches = found.page, found.matches
    turns = await turns_around(op, found.criteria, matches, payload.turns_before, payload.turns_after)
    return TurnSearchPage(
        results=[
            TurnSearchResult(
                **vars(result),
                score_parts=dict(match.parts) if result.return_mode == "raw" else {},
                before=before,
                after=after,
            )
            for result, match, before, after in zip(page.results, matches, turns.before, turns.after, strict=True)
        ],
        turns_truncated=turns.is_truncated,
        effective_intent=page.effective_intent,
        next_token=page.next_token,
        partial_failure=together(page.partial_failure, turns.failure),
    )


async def turns_around(
    op: Operation,
    criteria: Criteria,
    matches: Sequence[Match],
    before: int | None,
    after: int | None,
    sieve: Sieve | None = None,
) -> Turns:
    counts = ((True, before or 0), (False, after or 0))
    sides = [Side(match.entry, *count) for match in matches for count in counts]
    wanted = await nearest_turns(op, criteria, sides, sieve)
    room = op.services.settings.max_body_bytes - sum(_room_for(match.entry) for match in matches)
    kept = _within(room, wanted)
    turns = {turn.entry.memory_id: turn for side in kept for turn in side}
    entries = [turn.entry for turn in turns.values()]
    failures: list[BackendError] = []
    while True:
        try:
            memories = await op.load_intact(entries)
            break
        except Unreachable as error:
            # A router's member is down, and its turns are left out.
            failures += error.failures.values()
            entries = [entry for entry in entries if entry.handle not in error.handles]

    def show() -> dict[str, View]:
        # As with the results, an expired turn gets this far only when the search asked for it.
        return {
            name: op.show(turns[name].entry, memory, turns[name].decision, if_expired=True)
            for name, memory in memories.items()
        }

    views = show() if sum(entry.size for entry in entries) <= LIGHT_TEXT else await asyncio.to_thread(show)
    op.rely_on_standing(entries)
    shown = [[views[turn.entry.memory_id] for turn in side if turn.entry.memory_id in views] for side in kept]
    lost = partial_failure(op, [entry for entry in entries if entry.memory_id not in memories], failures)
    is_truncated = sum(map(len, kept)) < sum(map(len, wanted))
    return Turns([side[::-1] for side in shown[::2]], shown[1::2], is_truncated, lost)


def _room_for(entry: Entry) -> int:
    """A view has its text twice: in the memory, and as `consumable_text`."""
    return 2 * entry.size + _VIEW_BYTES


def _within(room: int, sides: Sequence[Sequence[Turn]]) -> list[list[Turn]]:
    """Every result gets its nearest turns before any gets its next. A side ends at the first that does not fit."""
    kept: list[list[Turn]] = [[] for _ in sides]
    for distance in range(max(map(len, sides), default=0)):
        for side, taken in zip(sides, kept, strict=True):
            if len(taken) == distance < len(side) and (needed := _room_for(side[distance].entry)) <= room:
                taken.append(side[distance])
                room -= needed
    return kept


def together(*failures: PartialFailure | None) -> PartialFailure | None:
    named = {(each.backend, each.message): each for some in failures if some for each in some.failed_backends}
    return PartialFailure(failed_backends=list(named.values())) if named else None
