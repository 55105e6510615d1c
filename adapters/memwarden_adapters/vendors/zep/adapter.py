"""The adapter. A handle of ours is an episode's id, and an adopted one is its graph's id and its own."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Self

from zep_cloud.types import Episode

from ...adoption import Adoptable, ForeignPage, foreign_body
from ...interface import Adapter, AdapterContext, Description, Hit, Page, Record, SearchRequest
from ..failures import failure
from ..partitions import by_partition
from .connection import PAGE_SIZE, Connection, required, together
from .episodes import Episodes, as_stored, is_ours, is_uuid, is_whole, memory_id_of, with_key
from .options import Options
from .others import Others, by_graph, foreign_handle, foreign_id
from .users import Users, still_deleting

_TEXT_CHARACTERS = 10_000
_QUERY_CHARACTERS = 400

_LEAVES = "Zep may keep names, facts and summaries that it derived from a deleted episode"
_UNSEEN = "Its logs and backups cannot be checked."


class ZepAdapter(Adapter, Adoptable):
    def __init__(self, options: Options) -> None:
        self._options = options
        self._zep = Connection(options)
        self._episodes = Episodes(self._zep)
        self._users = Users(self._zep, self._episodes, deletes_empty=options.delete_empty_users)
        self._others = Others(self._zep, self._episodes)

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        return cls(context.read_options(Options))

    def describe(self) -> Description:
        until = (
            "until its Zep user is deleted, which the gateway does only for a user that it made and has left empty"
            if self._options.delete_empty_users
            else "until its Zep user is deleted, which this gateway does not do"
        )
        return Description(backend_kind="zep", retrieval_mode="hybrid", erasure_leaves=f"{_LEAVES} {until}. {_UNSEEN}")

    def refusal(self, record: Record) -> str | None:
        if len(record.text) > _TEXT_CHARACTERS:
            return f"Zep keeps at most {_TEXT_CHARACTERS:,} characters of text, and this has {len(record.text):,}."
        if len(record.body) > (most := self._options.max_record_characters):
            return f"A memory in Zep may have {most:,} characters as JSON (max_record_characters)."
        return None

    async def check(self) -> None:
        await self._zep.call(partial(self._zep.users.list, page_size=1))

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        groups = by_partition(records)
        added = await together(self._add(partition, group) for partition, group in groups.items())
        handles = dict(zip(groups, map(iter, added), strict=True))
        return [next(handles[record.partition]) for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        bodies = {handle: as_stored(each).body for handle, each in (await self._own(partition, handles)).items()}
        for graph, uuids in by_graph(handles).items():
            for episode in await self._others.named(graph, uuids):
                bodies[foreign_handle(graph, episode)] = foreign_body(episode.content or "")
        return bodies

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        async def remove_own(graph: str) -> bool | None:
            if (found := await self._episodes.named(graph, own)) is None:
                return None
            return await self._episodes.delete(graph, [uuid for uuid, each in found.items() if is_ours(each)])

        async def remove_adopted(graph: str, uuids: list[str]) -> None:
            await self._episodes.delete(graph, [required(e.uuid_) for e in await self._others.named(graph, uuids)])

        await together(remove_adopted(graph, uuids) for graph, uuids in by_graph(handles).items())
        if own := list(filter(is_uuid, handles)):
            is_finished = await self._users.read(partition, remove_own)
            if self._options.delete_empty_users:
                # Otherwise the gateway might see the episodes go, and never ask again for the user's sake.
                if is_finished is False:
                    raise still_deleting()
                await self._users.delete_if_empty(partition)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        page = await self._users.read(partition, partial(self._episodes.page, cursor=cursor, limit=limit))
        if page is None:
            return Page(records=[])
        return Page(records=[as_stored(e) for e in page.items or () if is_ours(e)], cursor=page.next_cursor or None)

    async def find_handle(self, partition: str, key: str) -> str | None:
        found = await self._users.read(partition, partial(self._episodes.matching, filters=with_key(key)))
        return next((each.uuid_ for each in found or () if is_ours(each) and as_stored(each).key == key), None)

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        if not (query := request.query.strip()):
            return []
        ask = partial(self._episodes.search, query=query[:_QUERY_CHARACTERS], limit=min(request.limit, PAGE_SIZE))
        places = list(dict.fromkeys(filter(is_uuid, request.adopted_places)))
        own = [self._users.read(partition, ask) for partition in dict.fromkeys(request.partitions)]
        answers = [self._relevant(found or []) for found in await together([*own, *map(ask, places)])]
        hits = [
            Hit(handle=required(episode.uuid_), memory_id=memory_id_of(episode), score=_score(episode))
            for found in answers[: len(own)]
            for episode in found
            if is_ours(episode)
        ]
        hits += [
            Hit(handle=foreign_handle(graph, episode), memory_id=foreign_id(episode), score=_score(episode))
            for graph, found in zip(places, answers[len(own) :], strict=True)
            for episode in found
            if not is_ours(episode)
        ]
        if len(query) > _QUERY_CHARACTERS:
            message = f"Zep was given only the first {_QUERY_CHARACTERS} characters of the query."
            request.failures.append(failure("over_limit", message, retryable=False))
        if request.limit > PAGE_SIZE and any(len(found) >= PAGE_SIZE for found in answers):
            message = f"Zep gives only its best {PAGE_SIZE} matches for each owner."
            request.failures.append(failure("over_limit", message, retryable=False))
        return sorted(hits, key=lambda hit: (-hit.score, hit.handle))[: request.limit]

    async def foreign(self, cursor: str | None, limit: int) -> ForeignPage:
        return await self._others.page(cursor, limit)

    async def close(self) -> None:
        await self._zep.close()

    async def _add(self, partition: str, records: list[Record]) -> list[str]:
        async with self._users.writing(partition) as graph:
            added = await together(self._episodes.add(graph, record) for record in records)
            if None in added:
                self._users.forget(partition)
                raise failure("unavailable", "The memory's Zep user has been deleted.", retryable=True)
            handles = list(map(required, added))
            await self._verify(graph, dict(zip(handles, records, strict=True)))
            return handles

    async def _verify(self, graph: str, records: dict[str, Record]) -> None:
        """Zep states no size for metadata, so a write counts only once it has been read back as `fetch` would."""
        kept: dict[str, Episode] = {}

        async def are_listed() -> bool:
            kept.update(await self._episodes.named(graph, [each for each in records if each not in kept]) or {})
            return len(kept) == len(records)

        if not await self._zep.until(are_listed):
            raise failure("unavailable", "Zep does not show an episode that it accepted.", retryable=True)
        if damaged := [handle for handle, record in records.items() if not is_whole(kept[handle], record)]:
            # Here, since without its metadata nothing could find it later.
            await self._episodes.delete(graph, damaged)
            size = min(len(records[handle].body) for handle in damaged)
            message = f"Zep did not keep a memory of {size:,} characters whole. Lower max_record_characters."
            raise failure("over_limit", message, retryable=False)

    async def _own(self, partition: str, handles: Sequence[str]) -> dict[str, Episode]:
        if not (uuids := list(filter(is_uuid, handles))):
            return {}
        found = await self._users.read(partition, partial(self._episodes.named, uuids=uuids))
        return {uuid: episode for uuid, episode in (found or {}).items() if is_ours(episode)}

    def _relevant(self, episodes: list[Episode]) -> list[Episode]:
        """Zep leaves the relevance out when its reranker has timed out."""
        return [each for each in episodes if each.relevance is None or each.relevance >= self._options.min_relevance]


def _score(episode: Episode) -> float:
    return (episode.score or 0.0) if episode.relevance is None else episode.relevance
