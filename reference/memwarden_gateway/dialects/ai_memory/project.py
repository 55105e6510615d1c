"""What the gateway holds of one project, and of the preferences of the user who works on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memwarden.protocol import Json

from ...calling.memories import Memories
from ..pages import each_page, every_result, in_parts, whole
from .config import Manifest
from .entries import real_type
from .ids import memory_id_of
from .mapping import Known, exported_from, from_view

_EVERY_STATE = ["active", "expired", "revoked", "deleted"]


@dataclass(frozen=True)
class Project:
    memories: Memories
    """They act for the user or, where none is named, for the project."""
    manifest: Manifest

    @cached_property
    def now(self) -> int:
        return self.memories.clock() // 1000

    @property
    def subject(self) -> Json:
        return {"kind": "custom", "id": f"project:{self.manifest.project}"}

    def owner_of(self, entry: Json) -> Json:
        return self.memories.subject if real_type(entry) == "preference" else self.subject

    async def entries(self) -> list[Known]:
        """The project's active ones and the user's, oldest first."""
        views, user = await self._shared(), self.memories.subject
        if user != self.subject:
            views += await every_result(self.memories, subject=user, scope="user", types=["preference"])
        return _in_order(views)

    async def shared_entries(self) -> list[Json]:
        """Those that may go in a file that others will read."""
        return [known.entry for known in _in_order(await self._shared()) if known.is_raw]

    async def look_up(self, entries: Iterable[Json]) -> dict[str, Json | None]:
        """By entry id, the view of each that the gateway has ever held, or None if it was purged."""
        entry_ids = {memory_id: entry["id"] for entry in entries for memory_id in self._memory_ids(entry)}
        found: dict[str, Json | None] = {}
        for ids in in_parts(list(entry_ids)):
            async for page in each_page(self.memories, memory_ids=ids, states=_EVERY_STATE, with_purged=True):
                views = filter(self._is_ours, whole(page)["results"])
                found = {entry_ids[memory_id]: None for memory_id in page["purged_ids"]} | found
                found |= {entry_ids[view["memory"]["memory_id"]]: view for view in views}
        return found

    async def _shared(self) -> list[Json]:
        views = await every_result(self.memories, subject=self.subject)
        return [view for view in views if view["memory"]["scope"] in ("shared_team", "org")]

    def _is_ours(self, view: Json) -> bool:
        """A file copied from another project may name that project's memories."""
        return view["memory"]["subject"] in (self.subject, self.memories.subject)

    def _memory_ids(self, entry: Json) -> list[str]:
        # A copy in another file may not say that it is personal.
        ids = [memory_id_of(subject, entry["id"]) for subject in (self.subject, self.memories.subject)]
        return [*ids, original] if (original := exported_from(entry)) else ids


def _in_order(views: list[Json]) -> list[Known]:
    return sorted(map(from_view, views), key=lambda known: (known.entry["ts"], known.entry["id"]))
