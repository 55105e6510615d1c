"""Writes a batch's items in order, each as an operation of its own."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

from memwarden import MGPError
from memwarden.protocol import BatchItemFailed, BatchItemWritten, BatchResult, WireModel, WritePayload

from ..content.extensions import CONFLICT_KEY, DEDUPE_KEY

_LONGEST_RUN = 100


async def write_batch(
    items: list[WritePayload], write_item: Callable[[int, WritePayload], Awaitable[WireModel]]
) -> BatchResult:
    async def outcome(place: int) -> BatchItemWritten | BatchItemFailed:
        try:
            return BatchItemWritten(status="ok", **(await write_item(place, items[place])).to_wire())
        except MGPError as error:
            return BatchItemFailed(status="error", error=error.to_object())

    results: list[BatchItemWritten | BatchItemFailed] = []
    for run in _independent_runs(items):
        results += await asyncio.gather(*map(outcome, run))
    return BatchResult(results=results)


def _independent_runs(items: list[WritePayload]) -> Iterator[range]:
    """Neighbours that cannot affect each other run together, and so share a commit."""
    start, taken = 0, set[str]()
    for place, item in enumerate(items):
        names = _names_of(item)
        if place > start and (_looks_at_others(item) or names & taken or place - start == _LONGEST_RUN):
            yield range(start, place)
            start, taken = place, set()
        taken |= names
        if _looks_at_others(item):
            yield range(start, place + 1)
            start, taken = place + 1, set()
    yield range(start, len(items))


def _names_of(item: WritePayload) -> set[str]:
    """Without a hint, these are all by which a write can meet another."""
    proposed = item.memory or item.candidate
    assert proposed is not None
    key = (proposed.extensions or {}).get(DEDUPE_KEY)
    return {*([f"id {item.memory.memory_id}"] if item.memory else []), *([f"key {key}"] if key else [])}


def _looks_at_others(item: WritePayload) -> bool:
    proposed = item.memory or item.candidate
    assert proposed is not None
    keys = {*(proposed.content or ()), *(proposed.extensions or ())}
    return bool(
        item.merge_hint
        or (item.memory.derived_from if item.memory else item.candidate and item.candidate.merge_hint)
        or keys & {"fact_key", "preference_key", CONFLICT_KEY}
    )
