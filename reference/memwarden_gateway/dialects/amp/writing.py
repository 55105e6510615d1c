"""Writes many memories, each with an outcome of its own."""

from collections.abc import Sequence
from typing import TypeAlias

from memwarden import InvalidObjectError, MGPError
from memwarden._errors import error_from
from memwarden.protocol import ErrorObject, Json
from memwarden.protocol._endpoints import IMPORT, WRITE, WRITE_BATCH

from ...calling.memories import Memories
from ..pages import in_parts

Outcome: TypeAlias = Json | MGPError

_ITEMS_A_CALL = 100


def replacing(memory: Json, **conditions: str) -> Json:
    """Without the id, a hint would also replace another scope's memory with the same words."""
    hint = {"strategy": "replace", "if_match_memory_id": memory["memory_id"], **conditions}
    return {"memory": memory, "merge_hint": hint}


def is_archived(item: Json) -> bool:
    return bool(item["memory"].get("backend_ref", {}).get("mgp_state") == "expired")


async def write_one(caller: Memories, item: Json) -> Json:
    if is_archived(item):
        # Only an import can carry a state.
        return await caller.call(IMPORT, memories=[item["memory"]], merge_hint=item.get("merge_hint"))
    return await caller.call(WRITE, **item)


async def write_all(caller: Memories, items: Sequence[Json]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for part in in_parts(list(items), _ITEMS_A_CALL):
        try:
            outcomes += await _write_part(caller, part)
        except MGPError as error:
            # Once anything is stored, the caller must learn what.
            if not outcomes:
                raise
            outcomes += [error] * len(part)
    return outcomes


async def write_each(caller: Memories, items: Sequence[Json]) -> list[Outcome]:
    """Unlike `write_all`, it never fails as a whole."""
    try:
        return await write_all(caller, items)
    except MGPError as error:
        return [error] * len(items)


async def attempt(caller: Memories, item: Json) -> Outcome:
    try:
        return await write_one(caller, item)
    except MGPError as error:
        return error


async def _write_part(caller: Memories, items: Sequence[Json]) -> list[Outcome]:
    if len(items) > 1 and not any(map(is_archived, items)):
        try:
            results = (await caller.call(WRITE_BATCH, items=list(items)))["results"]
            return [each if each["status"] == "ok" else _error_in(each) for each in results]
        except InvalidObjectError:
            pass  # One malformed item refuses a whole batch, before anything is written.
    return [await attempt(caller, item) for item in items]


def _error_in(failed: Json) -> MGPError:
    return error_from(ErrorObject(**failed["error"]), 0)
