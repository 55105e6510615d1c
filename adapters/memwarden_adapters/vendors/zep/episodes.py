"""How a record is kept as an episode, and how episodes are read and deleted.

Zep derives facts from an episode's content, so that holds only the text to search. The body goes in its metadata.
"""

import re
from collections.abc import Sequence
from functools import partial

from zep_cloud.types import Episode, EpisodeListFilters, EpisodePage, MetadataFilter, MetadataFilterGroup

from ...interface import Record, Stored
from ..failures import failure
from .connection import PAGE_SIZE, Connection, required, together

MARKER = "memwarden_format"
FORMAT = 1
_KEY, _MEMORY_ID, _BODY = "memwarden_key", "memwarden_id", "memwarden_body"
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None


def is_ours(episode: Episode) -> bool:
    return MARKER in (episode.metadata or {})


def memory_id_of(episode: Episode) -> str:
    return _field(episode, _MEMORY_ID)


def as_stored(episode: Episode) -> Stored:
    return Stored(handle=required(episode.uuid_), key=_field(episode, _KEY), body=_field(episode, _BODY))


def is_whole(episode: Episode, record: Record) -> bool:
    return all((episode.metadata or {}).get(name) == value for name, value in _metadata(record).items())


def with_key(key: str) -> EpisodeListFilters:
    match = MetadataFilter(property_name=_KEY, operator="eq", value=key)
    return EpisodeListFilters(metadata_filters=MetadataFilterGroup(type="and", filters=[match]))


class Episodes:
    def __init__(self, zep: Connection) -> None:
        self._zep = zep

    async def add(self, graph: str, record: Record) -> str | None:
        """None if the graph is gone."""
        data = record.text if record.text.strip() else "-"
        send = partial(self._zep.episodes.add, graph, data=data, type="text", metadata=_metadata(record))
        added = await self._zep.call(send, none_on=(404,))
        return required(required(added.episode).uuid_) if added else None

    async def page(
        self, graph: str, cursor: str | None = None, limit: int = PAGE_SIZE, filters: EpisodeListFilters | None = None
    ) -> EpisodePage | None:
        """None if the graph is gone."""
        send = partial(self._zep.episodes.list, graph, page_size=min(limit, PAGE_SIZE), cursor=cursor, order_by="uuid")
        pager = await self._zep.call(partial(send, filters=filters) if filters else send, none_on=(404,))
        return pager.response if pager else None

    async def matching(self, graph: str, filters: EpisodeListFilters) -> list[Episode] | None:
        found: list[Episode] = []
        cursor = None
        while page := await self.page(graph, cursor, filters=filters):
            found += page.items or ()
            if not (cursor := page.next_cursor):
                return found
        return None

    async def named(self, graph: str, uuids: Sequence[str]) -> dict[str, Episode] | None:
        """Despite its name, this filter takes episodes' own ids: a page of them costs one request."""
        groups = [list(uuids[start : start + PAGE_SIZE]) for start in range(0, len(uuids), PAGE_SIZE)]
        pages = await together(self.matching(graph, EpisodeListFilters(mentioned_node_uuids=each)) for each in groups)
        if None in pages:
            return None
        found = {episode.uuid_: episode for page in pages for episode in page or ()}
        return {uuid: found[uuid] for uuid in uuids if uuid in found}

    async def search(self, graph: str, query: str, limit: int) -> list[Episode] | None:
        # The default reranker scores by rank, which can be neither compared between graphs nor given a floor.
        send = partial(self._zep.graphs.search_episodes, graph, query=query, page_size=limit, reranker="cross_encoder")
        pager = await self._zep.call(send, none_on=(404,))
        return list(pager.items or ()) if pager else None

    async def delete(self, graph: str, uuids: Sequence[str]) -> bool:
        """Returns whether Zep has finished."""

        async def are_gone() -> bool:
            return not await self.named(graph, uuids)

        deletions = (partial(self._zep.episodes.delete, graph, uuid) for uuid in uuids)
        await together(self._zep.call(send, none_on=(404, 409)) for send in deletions)
        return await self._zep.until(are_gone)


def _metadata(record: Record) -> dict[str, str | int]:
    return {MARKER: FORMAT, _KEY: record.key, _MEMORY_ID: record.memory_id, _BODY: record.body}


def _field(episode: Episode, name: str) -> str:
    metadata = episode.metadata or {}
    if metadata.get(MARKER) != FORMAT:
        raise failure("unknown_format", "A record in Zep was written by a newer Memwarden.", retryable=False)
    return str(metadata.get(name, ""))
