"""Turns filters and ids into selections, so that the gateway applies them before any limit."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from memwarden import BackendError, PolicyDeniedError
from memwarden.protocol import Json
from memwarden.protocol._finding import FIND

from ...clock import format_time, parse_time
from ...contract.problems import invalid
from ..pages import every_result, in_parts
from ..selections import field_test
from .records import LABELS_OF_KINDS, METADATA, SOURCE, id_shown, imported_id, parents_of
from .requests import LONGEST_IMPORTED_ID, Filters
from .scopes import Place, extension_test

ANY_STATUS: Json = {"states": ["active", "expired"]}
_BY_STATUS: dict[str | None, Json] = {
    None: {},
    "active": {"is_pinned": False},
    "pinned": {"is_pinned": True},
    "archived": {"states": ["expired"]},
}
_LONGEST_ID = 512


def selection_of(place: Place, filters: Filters | None) -> Json:
    filters = filters or Filters.model_validate({})
    ours, others = [], []
    if filters.source is not None:
        kinds = [kind for kind, label in LABELS_OF_KINDS.items() if label == filters.source]
        ours = [extension_test(SOURCE, value=filters.source)]
        others = [field_test(["source", "kind"], "in", kinds)]
    predicates = filters.metadata_filters or ()
    where = [extension_test(METADATA, each.key, operator=each.operator, value=each.value) for each in predicates]
    return place.selection(ours, others) | _BY_STATUS[filters.status] | {"where": where} | _period(filters)


def _period(filters: Filters) -> Json:
    """A selection's bounds are inclusive, and these are not."""
    bounds = {"since": (filters.timestamp_after, 1), "until": (filters.timestamp_before, -1)}
    period = {name: parse_time(time) + step for name, (time, step) in bounds.items() if time}
    is_empty = len(period) == 2 and period["since"] > period["until"]
    with suppress(OverflowError):
        if not is_empty:
            return {name: format_time(instant) for name, instant in period.items()}
    return {"memory_ids": []}


async def whole_page(place: Place, **payload: object) -> Json:
    """For answers in which a memory that could not be read would pass for one that does not exist."""
    page = await place.caller.call(FIND, **payload)
    if partial := page.get("partial_failure"):
        failed = partial["failed_backends"][0]
        raise BackendError(failed["message"], {"backend": failed["backend"], "retryable": failed.get("retryable")})
    return page


async def _in_any_status(place: Place, **narrowing: Any) -> list[Json]:
    return await every_result(place.caller, **place.selection(), **ANY_STATUS, **narrowing)


async def with_memory_ids(place: Place, memory_ids: Iterable[str]) -> dict[str, Json]:
    """Those that the scope matches, in any status."""
    found: dict[str, Json] = {}
    for ids in in_parts(list(dict.fromkeys(memory_ids))):
        results = await _in_any_status(place, memory_ids=ids)
        found |= {each["memory"]["memory_id"]: each for each in results}
    return found


async def with_ids(place: Place, amp_ids: Iterable[str]) -> dict[str, Json]:
    """Finds what was encoded in this scope or a narrower one, and what was imported into this very scope."""
    ids = [each for each in amp_ids if 0 < len(each) <= _LONGEST_ID and "\0" not in each]
    imported = [imported_id(place, each) for each in ids if len(each) <= LONGEST_IMPORTED_ID]
    found = await with_memory_ids(place, [*ids, *imported])
    ours = {id_shown(each): found[each] for each in imported if each in found}
    return {each: found[each] for each in ids if each in found} | ours


async def with_id(place: Place, amp_id: str) -> Json | None:
    if found := (await with_ids(place, [amp_id])).get(amp_id):
        return found
    if len(amp_id) > LONGEST_IMPORTED_ID or "\0" in amp_id:
        return None
    # It may have been imported into a narrower scope.
    try:
        alike = await _in_any_status(place, where=[field_test(["memory_id"], "contains", f"{amp_id}!amp")])
    except PolicyDeniedError:
        return None  # The caller may look up ids but not list, and so can know of no such memory.
    same = [each for each in alike if id_shown(each["memory"]["memory_id"]) == amp_id]
    if len(same) > 1:
        raise invalid("id", "names memories in several narrower scopes. Give the whole scope of the one that is meant")
    return same[0] if same else None


async def link_parents(place: Place, memories: Iterable[Json], arriving: dict[str, str] | None = None) -> None:
    """Only parents in the scope become lineage. `arriving` has the memory ids of those that are written with these."""
    children = [(memory, named) for memory in memories if (named := parents_of(memory))]
    found = await with_ids(place, {parent for _, named in children for parent in named})
    known = {name: each["memory"]["memory_id"] for name, each in found.items()} | (arriving or {})
    for memory, named in children:
        linked = [*memory.get("derived_from", ()), *(known[parent] for parent in named if parent in known)]
        if sources := [each for each in dict.fromkeys(linked) if each != memory["memory_id"]]:
            memory["derived_from"] = sources
