"""Keeps the files and their index in step. A record's handle is its key."""

import asyncio
import heapq
import sqlite3
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from memwarden import BackendError

from ..interface import Adapter, AdapterContext, Description, Hit, Page, Record, SearchRequest, Stored
from ..standalone import UseMark, explaining_failure
from .encoding import body_of
from .folder import Folder, sync
from .index import INDEX_FILE, Index, is_damage

T = TypeVar("T")

DEFAULT_FOLDER = "memories"


class FileAdapter(Adapter):
    def __init__(self, folder: Folder, index: Index, mark: UseMark) -> None:
        self._folder = folder
        self._index = index
        self._mark = mark
        self._reloading: asyncio.Task[None] | None = None

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        root, mark = context.location or context.data_dir / DEFAULT_FOLDER, UseMark(context.data_dir, "file")
        folder = Folder(root)
        with explaining_failure(root):
            if not _holds_a_store(folder):
                mark.require_unset(root, "--file-storage-dir")
                root.mkdir(mode=0o700, parents=True, exist_ok=True)
                sync([root.parent])
            elif folder.partitions():
                mark.set()
            with ThreadPoolExecutor(1) as thread:
                return cls(folder, thread.submit(Index.load, folder).result(), mark)

    def describe(self) -> Description:
        return Description(backend_kind="file")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        self._mark.set()
        await asyncio.to_thread(self._folder.write, records)
        return await self._with_index(lambda index: index.add(records))

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        def fetch() -> dict[str, str]:
            bodies = {key: body for key in handles if (body := self._body(partition, key)) is not None}
            if len(bodies) < len(handles):
                self._require_folder()
            return bodies

        return await asyncio.to_thread(fetch)

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        await asyncio.to_thread(self._folder.remove, partition, handles)
        await self._with_index(lambda index: index.remove(partition, handles))

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        return await self._with_index(lambda index: index.search(request))

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        def scan() -> Page:
            self._require_folder()
            keys = heapq.nsmallest(limit, (key for key in self._folder.keys(partition) if key > (cursor or "")))
            # A damaged record is listed too, so that it can be removed.
            records = [Stored(handle=key, key=key, body=self._body(partition, key) or "") for key in keys]
            return Page(records=records, cursor=keys[-1] if len(keys) == limit else None)

        return await asyncio.to_thread(scan)

    async def find_handle(self, partition: str, key: str) -> str | None:
        if await asyncio.to_thread(self._folder.holds_any_of, partition, key):
            return key
        return await self._with_index(lambda index: index.find_handle(partition, key))

    async def scrub(self) -> bool:
        return await self._with_index(Index.scrub)

    async def close(self) -> None:
        if self._reloading:
            await asyncio.wait([self._reloading])
        await self._index.close()

    def _body(self, partition: str, key: str) -> str | None:
        contents = self._folder.read(partition, key)
        return body_of(contents) if contents else None

    def _require_folder(self) -> None:
        if not (_holds_a_store(self._folder) if self._mark.is_set else self._folder.root.is_dir()):
            message = "The file adapter's folder is missing or has been emptied."
            raise BackendError(message, {"reason": "folder_missing", "retryable": True})

    async def _with_index(self, work: Callable[[Index], Awaitable[T]]) -> T:
        index = self._index
        if index.is_in_place:
            try:
                return await work(index)
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
        if index is self._index:
            if self._reloading is None or self._reloading.done():
                self._reloading = asyncio.create_task(self._reload())
            # A long rebuild outlives the deadline of the request that began it.
            await asyncio.shield(self._reloading)
        return await work(self._index)

    async def _reload(self) -> None:
        await asyncio.to_thread(self._require_folder)
        old, self._index = self._index, await asyncio.to_thread(Index.load, self._folder)
        await asyncio.to_thread(old.database.close)


def _holds_a_store(folder: Folder) -> bool:
    return (folder.root / INDEX_FILE).exists() or (folder.root.is_dir() and bool(folder.partitions()))
