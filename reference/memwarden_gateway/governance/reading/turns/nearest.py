"""Finds the nearest turns on either side of a search's results, as if those hidden from the caller were not there."""

from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable, Container, Sequence
from typing import NamedTuple, TypeAlias

from memwarden.protocol import AccessDecision

from ....ledger.memories import threads
from ....ledger.memories.catalog import Entry
from ....ledger.memories.threads import Position, Thread, position_of, thread_of
from ...core import reach
from ...core.operation import Operation
from ..criteria import Criteria
from ..search_space import admit

# Judging more than this between two reads would hold up other requests.
_JUDGED_AT_ONCE = 500

Sieve: TypeAlias = Callable[[Sequence[Entry]], Awaitable[Container[str]]]
"""Gives the ids of those that pass filters beyond the criteria."""


class Side(NamedTuple):
    """What is wanted on one side of one result."""

    result: Entry
    is_before: bool
    wanted: int


class Turn(NamedTuple):
    entry: Entry
    decision: AccessDecision


async def nearest_turns(
    op: Operation, criteria: Criteria, sides: Sequence[Side], sieve: Sieve | None
) -> list[list[Turn]]:
    """For each side, the turns that this search could itself have returned, nearest first."""
    waiting = [(side, thread) for side in sides if side.wanted and (thread := thread_of(side.result))]
    episodes = {side.result for side, _ in waiting}
    order = await _order_around(op, episodes) if episodes else {}
    judged: dict[Position, Turn | None] = {}
    found: dict[Side, list[Turn]] = {}
    stretch = 1
    while waiting:
        unjudged = {
            position: thread
            for side, thread in waiting
            for position in _beside(side, order[thread], side.wanted * stretch)
            if position not in judged
        }
        judged |= await _judge(op, criteria, list(unjudged.items()), sieve)
        for thread in {thread for position, thread in unjudged.items() if not judged[position]}:
            order[thread] = [position for position in order[thread] if judged.get(position, True)]
        for side, thread in waiting:
            nearest = _beside(side, order[thread], side.wanted)
            if len(turns := list(filter(None, map(judged.get, nearest)))) == len(nearest):
                found[side] = turns
        # Looking further each time crosses a long run of hidden turns in few rounds.
        waiting, stretch = [(side, thread) for side, thread in waiting if side not in found], stretch * 4
    return [found.get(side, []) for side in sides]


async def _order_around(op: Operation, episodes: set[Entry]) -> dict[Thread, list[Position]]:
    """A conversation may have both private and shared turns."""
    subjects = {(episode.subject_kind, episode.subject_id) for episode in episodes}
    private = {
        reach.private_partition(op.hasher, op.tenant, *subject)
        for subject in subjects
        if reach.acts_for(op.caller, *subject)
    }
    partitions = [*{reach.shared_partition(op.hasher, op.tenant), *private, *(each.partition for each in episodes)}]
    return await op.read(lambda session: threads.around(session, op.tenant, partitions, episodes), heavy=True)


def _beside(side: Side, turns: list[Position], count: int) -> list[Position]:
    if side.is_before:
        end = bisect_left(turns, position_of(side.result))
        return turns[max(end - count, 0) : end][::-1]
    start = bisect_right(turns, position_of(side.result))
    return turns[start : start + count]


async def _judge(
    op: Operation, criteria: Criteria, listed: Sequence[tuple[Position, Thread]], sieve: Sieve | None
) -> dict[Position, Turn | None]:
    judged: dict[Position, Turn | None] = {}
    for start in range(0, len(listed), _JUDGED_AT_ONCE):
        some = listed[start : start + _JUDGED_AT_ONCE]
        entries = await op.entries([position[-1] for position, _ in some])
        sifted = await sieve(list(entries.values())) if sieve else entries
        for position, thread in some:
            judged[position] = None
            # Since it was listed, it may have been purged, or moved to another conversation.
            entry = entries.get(position[-1]) if position[-1] in sifted else None
            is_in_place = entry and (thread_of(entry), position_of(entry)) == (thread, position)
            if entry and is_in_place and (decision := admit(op, criteria, entry)):
                judged[position] = Turn(entry, decision)
    return judged
