"""What the gateway holds of one project, and of the preferences of the user who works on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memwarden import BackendError
from memwarden.protocol import Json
from memwarden.protocol._finding import FIND

from ...mcp_server.memories import Memories
from .config import Manifest
from .entries import real_type
from .ids import memory_id_of
from .mapping import Known, exported_from, from_view

_PAGE = 1000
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
            views += (await self._find(subject=user, scope="user", types=["preference"]))[0]
        return _in_order(views)

    async def shared_entries(self) -> list[Json]:
        """Those that may go in a file that others will read."""
        return [known.entry for known in _in_order(await self._shared()) if known.is_raw]

    async def look_up(self, entries: Iterable[Json]) -> dict[str, Json | None]:
        """By entry id, the view of each that the gateway has ever held, or None if it was purged."""
        entry_ids = {memory_id: entry["id"] for entry in entries for memory_id in self._memory_ids(entry)}
        asked = list(entry_ids)
        found: dict[str, Json | None] = {}
        for start in range(0, len(asked), _PAGE):
            ids = asked[start : start + _PAGE]
            views, purged = await self._find(memory_ids=ids, states=_EVERY_STATE, with_purged=True)
            found |= {entry_ids[memory_id]: None for memory_id in purged}
            found |= {entry_ids[view["memory"]["memory_id"]]: view for view in views if self._is_ours(view)}
        return found

    async def _shared(self) -> list[Json]:
        views, _ = await self._find(subject=self.subject)
        return [view for view in views if view["memory"]["scope"] in ("shared_team", "org")]

    def _is_ours(self, view: Json) -> bool:
        """A file copied from another project may name that project's memories."""
        return view["memory"]["subject"] in (self.subject, self.memories.subject)

    def _memory_ids(self, entry: Json) -> list[str]:
        # A copy in another file may not say that it is personal.
        ids = [memory_id_of(subject, entry["id"]) for subject in (self.subject, self.memories.subject)]
        return [*ids, original] if (original := exported_from(entry)) else ids

    async def _find(self, **selection: object) -> tuple[list[Json], list[str]]:
        views, purged, token = [], [], None
        while True:
            page = await self.memories.call(FIND, **selection, limit=_PAGE, pagination_token=token)
            if "partial_failure" in page:
                message = "Some memories could not be read, so the entries would be incomplete."
                raise BackendError(message, {"reason": "partial_failure", "retryable": True})
            views += page["results"]
            purged += page.get("purged_ids", [])
            if not (token := page.get("next_token")):
                return views, purged


def _in_order(views: list[Json]) -> list[Known]:
    return sorted(map(from_view, views), key=lambda known: (known.entry["ts"], known.entry["id"]))
