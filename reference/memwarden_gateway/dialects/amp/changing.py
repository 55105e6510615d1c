"""`amp.forget`, `amp.pin`, `amp.update` and `amp.consolidate`."""

from collections.abc import Awaitable, Callable
from typing import Any

from memwarden import ConflictUnresolvedError, MGPError, PolicyDeniedError
from memwarden.protocol import Json
from memwarden.protocol._endpoints import PURGE, UPDATE
from memwarden.protocol._tending import CONSOLIDATE, PIN

from ...governance.content.extensions import DEDUPE_KEY
from .. import purging
from ..views import redaction_of, review_of
from .encoding import dedupe_key
from .finding import link_parents, with_id
from .records import ids_owned, is_same_json, metadata_of, status_of, with_metadata
from .requests import ById, Consolidate, Update
from .scopes import Place, scope_shown
from .writing import replacing, write_one

_MOST_ATTEMPTS = 50
_NOT_FOUND = {"status": "not_found"}


async def _by_id(place: Place, asked: ById, change: Callable[[Json], Awaitable[Json]]) -> Json:
    attempts = 0
    while found := await with_id(place, asked.id):
        try:
            return await change(found)
        except MGPError as error:
            if purging.is_out_of_reach(error):
                break
            # It changed after it was read.
            if error.details.get("reason") != "if_match_failed" or (attempts := attempts + 1) == _MOST_ATTEMPTS:
                raise
    return _NOT_FOUND


async def forget(place: Place, asked: ById) -> Json:
    async def purge(found: Json) -> Json:
        await place.acting_on(found).caller.call(PURGE, memory_id=found["memory"]["memory_id"])
        return {"status": "forgotten"}

    answer = await _by_id(place, asked, purge)
    if answer == _NOT_FOUND and await _forget_unseen(place, asked.id):
        return {"status": "forgotten"}
    return answer


async def _forget_unseen(place: Place, amp_id: str) -> bool:
    """A scope does not see its own memory while that is held or deleted, or when policy hides its scope."""
    memory_ids = ids_owned(place, amp_id)
    earlier = await purging.purged_earlier(place.caller, memory_ids)
    return bool({each for each in memory_ids if await purging.purge(place.caller, each)} - earlier)


async def pin(place: Place, asked: ById) -> Json:
    async def mark(found: Json) -> Json:
        if status_of(found) == "archived":
            return {"status": "not_supported"}
        await place.acting_on(found).caller.call(PIN, memory_id=found["memory"]["memory_id"])
        return {"status": "pinned"}

    return await _by_id(place, asked, mark)


async def update(place: Place, asked: Update) -> Json:
    async def change(found: Json) -> Json:
        is_changed = await _update(place, asked, found)
        return {"status": "updated" if is_changed else "no_change", "id": asked.id}

    return await _by_id(place, asked, change)


async def _update(place: Place, asked: Update, found: Json) -> bool:
    require_whole(found)
    memory, caller = found["memory"], place.acting_on(found).caller
    metadata = before = metadata_of(memory)
    if asked.metadata is not None:
        metadata = merge_patch(before, asked.metadata) if asked.metadata_mode == "merge" else asked.metadata
    patch: Json = {}
    if asked.content is not None and asked.content != found["consumable_text"]:
        patch["content"] = {"statement": asked.content}
        if str(memory.get("extensions", {}).get(DEDUPE_KEY)).startswith("amp:"):
            patch["extensions"] = {DEDUPE_KEY: dedupe_key(scope_shown(found), asked.content)}
    if is_same_json(metadata, before) and not (patch and status_of(found) == "archived"):
        if patch:
            await caller.call(UPDATE, memory_id=memory["memory_id"], patch=patch)
        return bool(patch)

    # An MGP patch cannot remove a key, so the memory is replaced, provided that it is still as it was read.
    changed = with_metadata(memory | {name: memory[name] | fields for name, fields in patch.items()}, metadata)
    await link_parents(place, [changed])
    item = replacing(changed, if_match_updated_at=memory.get("updated_at", memory["created_at"]))
    if review_id := review_of(await write_one(caller, item)):
        details = {"reason": "review_required", "review_id": review_id}
        raise ConflictUnresolvedError(f"Policy leaves this to a reviewer. It is held as {review_id}.", details)
    return True


def require_whole(found: Json) -> None:
    """AMP changes a memory by what it has read of it."""
    if redaction_of(found):
        message = "Policy shows this caller only a redacted view of the memory, so AMP cannot rewrite it."
        raise PolicyDeniedError(message, {"reason": "redacted_view"})


def merge_patch(target: Any, patch: Json) -> Json:
    """RFC 7396."""
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value) if isinstance(value, dict) else value
    return merged


async def consolidate(place: Place, asked: Consolidate) -> Json:
    processed, has_more = 0, True
    while has_more:
        done = await place.caller.call(CONSOLIDATE, selection=place.selection(), promote_only=asked.depth == "light")
        changed = len(done["promoted"]) + len(done["merged"]) + len(done["expired"])
        processed, has_more = processed + changed, done["has_more"] and changed > 0
    left = {"left_alone_count": done["left_alone_count"]} if done["left_alone_count"] else {}
    return {"status": "ok", "memories_processed": processed, **left}
