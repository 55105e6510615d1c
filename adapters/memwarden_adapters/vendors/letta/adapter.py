"""Keeps each record as a passage, and adopts the passages that others wrote."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

from memwarden import BackendError

from ...adoption import Adoptable, Foreign, ForeignPage, foreign_body
from ...embedder import Embedder
from ...interface import (
    Adapter,
    AdapterContext,
    AdapterUnavailable,
    Description,
    Hit,
    Page,
    Record,
    SearchRequest,
    Stored,
)
from ..fan_out import fan_out
from ..partitions import by_partition
from .api import AT_ONCE, MOST_RESULTS, Api, Archive, Missing
from .archives import Archives, is_ours
from .listing import find, page_after, position_of
from .options import LettaOptions
from .passages import Handle, Passage, new_passage
from .ranking import Ranker
from .recovery import KeyFinder

_PASSAGES_A_CALL = 50


class LettaAdapter(Adapter, Adoptable):
    _takes_embedder = True

    def __init__(self, options: LettaOptions, embedder: Embedder | None) -> None:
        self._api = Api(options)
        self._archives = Archives(self._api)
        self._keys = KeyFinder(self._api)
        self._ranker = Ranker(self._api, embedder, options.min_similarity) if embedder else None
        self._last_instant = 0

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        if not context.options.get("url"):
            raise AdapterUnavailable("The letta adapter needs the server's address: give --backend-url.")
        options = context.read_options(LettaOptions)
        if options.letta_embeds and context._embedder is None:
            raise AdapterUnavailable("Letta gives its results no scores, so a search there needs --embedding-model.")
        return cls(options, context._embedder if options.letta_embeds else None)

    def describe(self) -> Description:
        return Description(
            backend_kind="letta",
            has_search=self._ranker is not None,
            retrieval_mode="semantic" if self._ranker else "lexical",
            erasure_leaves="Letta's PostgreSQL keeps a deleted passage in its table files and write-ahead log for a "
            "time, and Letta's logs, its embedding provider and its agents' messages may hold the text.",
        )

    async def check(self) -> None:
        # The health route takes any key.
        await self._api.archives(limit=1)

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        handles: dict[str, str] = {}
        for partition, group in by_partition(records).items():
            try:
                handles |= await self._create(await self._archives.for_writing(partition), group)
            except Missing:
                # Someone has deleted the archive, and with it whatever this call had written.
                self._archives.forget(partition)
                handles |= await self._create(await self._archives.for_writing(partition), group)
        return [handles[record.key] for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        return {
            str(passage.handle): kept.body if (kept := passage.kept) else foreign_body(passage.text)
            for passage in await self._reachable(partition, handles)
        }

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        await fan_out(self._delete, await self._reachable(partition, handles), AT_ONCE)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        after = Handle.parse(cursor or "")
        for archive in sorted(archive.id for archive in await self._archives.of(partition)):
            if after and archive < after.archive:
                continue
            passages, _ = await page_after(self._api, archive, after, limit)
            records = {
                passage.handle: Stored(handle=str(passage.handle), key=kept.key, body=kept.body)
                for passage in passages
                if (kept := passage.kept) and kept.partition == partition
            }
            if passages:
                return Page(records=list(records.values()), cursor=str(position_of(passages[-1])))
        return Page(records=[])

    async def find_handle(self, partition: str, key: str) -> str | None:
        for archive in await self._archives.of(partition):
            if handle := await self._keys.handle_of(archive.id, key):
                return handle
        return None

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        if self._ranker is None:
            raise NotImplementedError
        own = await fan_out(self._archives.of, request.partitions, AT_ONCE)
        adopted = await fan_out(self._if_there, request.adopted_places, AT_ONCE)
        archives = {archive.id: archive for found in own + adopted for archive in found}
        return await self._ranker.search(list(archives.values()), request)

    async def foreign(self, cursor: str | None, limit: int) -> ForeignPage:
        """A cursor is a position in an archive, or the id of the last archive that is done."""
        after = Handle.parse(cursor or "")
        if after:
            archive = after.archive
        else:
            listed = await self._api.archives(after=cursor, limit=MOST_RESULTS)
            if (following := next((each for each in listed if not is_ours(each)), None)) is None:
                return ForeignPage(records=[], cursor=listed[-1].id if len(listed) == MOST_RESULTS else None)
            archive = following.id
        passages, last = await page_after(self._api, archive, after, limit)
        agents = await self._api.agents_of(archive) if passages else []
        records = [
            Foreign(
                handle=str(passage.handle),
                memory_id=passage.memory_id,
                owner_kind="agent",
                owner=agents[0] if len(agents) == 1 else None,
                place=archive,
                text=passage.text,
                created_at=passage.created_at,
            )
            for passage in passages
            if passage.is_foreign
        ]
        return ForeignPage(records=records, cursor=str(last or archive))

    async def close(self) -> None:
        await self._api.close()

    async def _create(self, archive: Archive, records: Sequence[Record]) -> dict[str, str]:
        # Each gets a time of its own, so that a look-up returns one passage.
        first = max(time.time_ns() // 1000, self._last_instant + 1)
        self._last_instant = first + len(records)
        new = [new_passage(record, instant) for instant, record in enumerate(records, first)]
        step = _PASSAGES_A_CALL if archive.embedding_config else 1
        batches = [new[start : start + step] for start in range(0, len(new), step)]
        made = await fan_out(lambda batch: self._api.create(archive, batch), batches, AT_ONCE)
        kept = {each.kept.key: (each.kept.body, str(each.handle)) for batch in made for each in batch if each.kept}
        if any(record.key not in kept or kept[record.key][0] != record.body for record in records):
            raise BackendError("Letta did not keep a passage's metadata.", {"reason": "bad_reply", "retryable": False})
        return {key: handle for key, (_, handle) in kept.items()}

    async def _reachable(self, partition: str, handles: Sequence[str]) -> list[Passage]:
        return [passage for passage in await find(self._api, handles) if passage.is_foreign or passage.is_in(partition)]

    async def _delete(self, passage: Passage) -> None:
        with suppress(Missing):
            await self._api.delete(passage)
        if self._ranker:
            self._ranker.forget(passage)

    async def _if_there(self, archive: str) -> list[Archive]:
        try:
            return [await self._api.archive(archive)]
        except Missing:
            return []
