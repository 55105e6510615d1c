"""Paging and getting by handle, built on Letta's filter by time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from ..fan_out import fan_out
from .api import AT_ONCE, MOST_RESULTS, Api
from .passages import Handle, Passage

# A full page costs about as much as this many single look-ups.
_LOOK_UPS_A_PAGE = 8
_LOOK_UPS_BEFORE_ANOTHER_PAGE = 64


async def page(api: Api, archive: str, first: int | None, last: int | None = None) -> tuple[list[Passage], int | None]:
    """Some passages, oldest first, and where the next ones start. Passages with the same time are never parted."""
    passages = await api.between(archive, first, last)
    if len(passages) < MOST_RESULTS:
        return passages, None
    end = passages[-1].instant
    if passages[0].instant < end:
        return [passage for passage in passages if passage.instant < end], end
    return passages + await api.rest_of_instant(passages[-1]), end + 1


async def page_after(api: Api, archive: str, after: Handle | None, limit: int) -> tuple[list[Passage], Handle | None]:
    """Up to the limit, and the position of the last if there may be more."""
    after = after if after and after.archive == archive else None
    first = after.instant if after else None
    while True:
        passages, first = await page(api, archive, first)
        later = sorted((each for each in passages if after is None or position_of(each) > after), key=position_of)
        if later or first is None:
            return later[:limit], position_of(later[:limit][-1]) if len(later) > limit or first is not None else None


async def find(api: Api, handles: Iterable[str]) -> list[Passage]:
    wanted = set(filter(None, map(Handle.parse, handles)))
    instants: dict[str, set[int]] = defaultdict(set)
    for handle in wanted:
        instants[handle.archive].add(handle.instant)
    found = await fan_out(lambda archive: _at(api, archive, sorted(instants[archive])), list(instants), AT_ONCE)
    return [passage for passages in found for passage in passages if passage.handle in wanted]


async def _at(api: Api, archive: str, instants: list[int]) -> list[Passage]:
    """Reads whole pages where the wanted passages are dense, and looks each up where they are not."""
    found: list[Passage] = []
    while instants:
        singles = len(instants)
        if singles > _LOOK_UPS_A_PAGE:
            passages, following = await page(api, archive, instants[0], instants[-1])
            covered = len(instants) if following is None else bisect_left(instants, following)
            wanted, instants = set(instants[:covered]), instants[covered:]
            found += [passage for passage in passages if passage.instant in wanted]
            singles = 0 if covered >= _LOOK_UPS_A_PAGE else _LOOK_UPS_BEFORE_ANOTHER_PAGE
        for passages, _ in await fan_out(lambda at: page(api, archive, at, at), instants[:singles], AT_ONCE):
            found += passages
        instants = instants[singles:]
    return found


def position_of(passage: Passage) -> Handle:
    return Handle(passage.archive_id, passage.instant, passage.id)
