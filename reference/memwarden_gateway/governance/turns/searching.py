"""The operation: a page of the ordinary search, and as many of its results' turns as the reply can hold."""

import asyncio
from collections.abc import Sequence

from memwarden import BackendError
from memwarden.protocol import PartialFailure, TurnSearchPage, TurnSearchPayload, TurnSearchResult, View
from memwarden_adapters.routing.copies import Unreachable

from ...ledger.catalog import Entry
from ..content import LIGHT_TEXT
from ..operation import Operation
from ..search import find_page, partial_failure
from .nearest import Side, Turn, nearest_turns

# What a view adds to a memory, beyond its text: the redaction, the backend's reference and, for a result, the score.
_VIEW_BYTES = 1024


async def search_with_turns(op: Operation, payload: TurnSearchPayload) -> TurnSearchPage:
    found = await find_page(op, payload)
    page, matches, criteria = found.page, found.matches, found.criteria
    counts = ((True, payload.turns_before or 0), (False, payload.turns_after or 0))
    wanted = await nearest_turns(op, criteria, [Side(match.entry, *count) for match in matches for count in counts])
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
    return TurnSearchPage(
        results=[
            TurnSearchResult(
                **vars(result),
                score_parts=dict(match.parts) if result.return_mode == "raw" else {},
                before=before[::-1],
                after=after,
            )
            for result, match, before, after in zip(page.results, matches, shown[::2], shown[1::2], strict=True)
        ],
        turns_truncated=sum(map(len, kept)) < sum(map(len, wanted)),
        effective_intent=page.effective_intent,
        next_token=page.next_token,
        partial_failure=_together(page.partial_failure, lost),
    )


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


def _together(*failures: PartialFailure | None) -> PartialFailure | None:
    named = {(each.backend, each.message): each for some in failures if some for each in some.failed_backends}
    return PartialFailure(failed_backends=list(named.values())) if named else None
