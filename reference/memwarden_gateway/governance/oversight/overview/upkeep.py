"""The upkeep operation: memories that nobody recalls, that repeat each other, or that disagree."""

import asyncio
from itertools import chain
from typing import Any

from memwarden.protocol._finding import Selection
from memwarden.protocol._oversight import MemorySketch, SurveyQuery, Upkeep

from ....clock import format_time
from ....ledger.reports.census import DAY
from ...core.operation import Operation
from .comparing import compare
from .survey import MOST_SURVEYED, Sighting, disclose_only, survey

_STALE_AFTER = 30 * DAY
_MOST_LISTED = 20


async def upkeep(op: Operation, query: SurveyQuery) -> Upkeep:
    op.event.is_for_subject = False
    op.require("search")
    cutoff = format_time(op.now - _STALE_AFTER)
    idle = Selection(across="tenant", subject=query.subject, is_pinned=False, until=cutoff, not_recalled_after=cutoff)
    stale, has_more = await survey(op, idle, _MOST_LISTED, newest_first=False)
    newest, is_partial = await survey(op, Selection(across="tenant", subject=query.subject), MOST_SURVEYED)
    readable = [each for each in newest if each.memory]
    duplicates, conflicts = await asyncio.to_thread(compare, readable, op.services.shelves.analyser)
    is_cut: dict[Any, bool] = {"stale": has_more, "duplicates": _is_long(duplicates), "conflicts": _is_long(conflicts)}
    duplicates, conflicts = ([each[:_MOST_LISTED] for each in sets[:_MOST_LISTED]] for sets in (duplicates, conflicts))
    disclose_only(op, list(chain(stale, *duplicates, *conflicts)))

    def sketches(sightings: list[Sighting]) -> list[MemorySketch]:
        return [MemorySketch(**each.sketch(op.now)) for each in sightings]

    return Upkeep(
        stale=sketches(stale),
        duplicates=list(map(sketches, duplicates)),
        conflicts=list(map(sketches, conflicts)),
        has_more=[name for name, is_so in is_cut.items() if is_so],
        compared=len(readable),
        is_partial=is_partial,
    )


def _is_long(sets: list[list[Sighting]]) -> bool:
    return max([len(sets), *map(len, sets)]) > _MOST_LISTED
