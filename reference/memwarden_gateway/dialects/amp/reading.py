"""`amp.recall`, `amp.stats` and `amp.export`."""

import json
from bisect import bisect_right
from itertools import accumulate

from memwarden import InvalidObjectError
from memwarden.protocol import Json
from memwarden.protocol._finding import FIND

from ...contract.problems import invalid
from ..pages import PAGE_SIZE
from .finding import ANY_STATUS, selection_of, whole_page
from .records import as_result
from .requests import Export, Filters, Recall, Scoped
from .scopes import Place

# Of the 10 MiB that a page may take, some is left for the frame around it.
LARGEST_PAGE = 10 * 2**20 - 4096
# JSON leaves these alone, but many readers would end a line at them.
_LINE_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def _wants_visibility(filters: Filters | None) -> bool:
    return filters is not None and filters.visibility is not None


async def recall(place: Place, asked: Recall) -> Json:
    selection, found, token = selection_of(place, asked.filters), list[Json](), None
    answer: Json = {}
    while (wanted := asked.top_k - len(found)) > 0:
        limit = min(wanted, PAGE_SIZE)
        page = await place.caller.call(FIND, **selection, query=asked.query, limit=limit, pagination_token=token)
        found += page["results"]
        if "partial_failure" in page:
            answer["partial_failure"] = page["partial_failure"]
        if not (token := page.get("next_token")):
            break
    results = [as_result(place, each, with_visibility=_wants_visibility(asked.filters)) for each in found]
    return {"results": sorted(results, key=lambda result: -result["score"]), **answer}


async def stats(place: Place, _: Scoped) -> Json:
    async def count(narrowing: Json) -> int:
        total: int = (await whole_page(place, **place.selection(), **narrowing, limit=1, with_total=True))["total"]
        return total

    return {
        "memory_count": await count(ANY_STATUS),
        "unconsolidated_count": await count({"tier": "short_term", "is_pinned": False}),
        "metadata": {
            "pinned_count": await count({"is_pinned": True}),
            "archived_count": await count({"states": ["expired"]}),
        },
    }


async def export(place: Place, asked: Export) -> Json:
    selection, lines, cursor = selection_of(place, asked.filters), list[str](), asked.cursor
    room, most = LARGEST_PAGE, asked.page_size
    while most is None or len(lines) < most:
        page = await _page(place, selection, cursor, PAGE_SIZE if most is None else most - len(lines))
        new = [_line(place, each, asked.filters) for each in page["results"]]
        sizes = list(accumulate(map(_size_in_a_frame, new), initial=0))
        if (fitting := max(bisect_right(sizes, room) - 1, 0 if lines else 1)) < len(new):
            # A cursor stands at the end of a page, so the rows that fit are asked for again.
            most = len(lines) + fitting
            continue
        lines, room = lines + new, room - sizes[-1]
        if not (cursor := page.get("next_token")):
            break
    return {"ndjson": "".join(lines), "count": len(lines)} | ({"next_cursor": cursor} if cursor else {})


async def _page(place: Place, selection: Json, cursor: str | None, limit: int) -> Json:
    try:
        return await whole_page(place, **selection, limit=min(limit, PAGE_SIZE), pagination_token=cursor)
    except InvalidObjectError as error:
        if "pagination_token" in error.details.get("field", ""):
            raise invalid("cursor", "is not one that an export of this scope, with these filters, gave") from None
        raise


def _line(place: Place, found: Json, filters: Filters | None) -> str:
    result = as_result(place, found, with_visibility=_wants_visibility(filters))
    return json.dumps(result, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def _size_in_a_frame(line: str) -> int:
    """A line is a string in the result, which is a string in the reply. Either may escape all but ASCII."""
    return len(json.dumps(json.dumps(line))) + 6 * (line.count("<") + line.count(">"))
