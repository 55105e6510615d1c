"""Reads and writes a folder of records. A record's handle is its key."""

import asyncio
import heapq
from collections.abc import Mapping, Sequence
from typing import BinaryIO, Self

from ..interface import Adapter, AdapterContext, Description, Page, Record, Stored
from ..standalone import UseMark, explaining_failure, folder_missing
from ..syncing import sync
from .claim import claim, is_claimed
from .encoding import body_of
from .folder import Folder

DEFAULT_FOLDER = "memories"


class FileAdapter(Adapter):
    def __init__(self, folder: Folder, claimed: BinaryIO, mark: UseMark) -> None:
        self._folder = folder
        self._claimed = claimed
        self._mark = mark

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
            return cls(folder, claim(root), mark)

    def describe(self) -> Description:
        return Description(backend_kind="file", has_search=False, erasure="bytes_gone")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        def add() -> None:
            self._require_folder()
            self._mark.set()
            self._folder.write(records)

        await asyncio.to_thread(add)
        return [record.key for record in records]

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        def fetch() -> dict[str, str]:
            bodies = self._bodies(partition, handles)
            if len(bodies) < len(handles):
                self._require_folder()
            return bodies

        return await asyncio.to_thread(fetch)

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        def remove() -> None:
            self._folder.remove(partition, handles)
            # Files that are only out of reach must not pass for removed.
            self._require_folder()

        await asyncio.to_thread(remove)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        def scan() -> Page:
            self._require_folder()
            keys = heapq.nsmallest(limit, (key for key in self._folder.keys(partition) if key > (cursor or "")))
            bodies = self._bodies(partition, keys)
            # A damaged record is listed too, so that it can be removed.
            records = [Stored(handle=key, key=key, body=bodies.get(key, "")) for key in keys]
            return Page(records=records, cursor=keys[-1] if len(keys) == limit else None)

        return await asyncio.to_thread(scan)

    async def find_handle(self, partition: str, key: str) -> str | None:
        def find_handle() -> str | None:
            self._require_folder()
            return key if self._folder.holds_any_of(partition, key) else None

        return await asyncio.to_thread(find_handle)

    async def close(self) -> None:
        self._claimed.close()

    def _bodies(self, partition: str, keys: Sequence[str]) -> dict[str, str]:
        found = self._folder.read_many(partition, keys)
        return {key: body for key, contents in found if (body := body_of(contents)) is not None}

    def _require_folder(self) -> None:
        if not (_holds_a_store(self._folder) if self._mark.is_set else self._folder.root.is_dir()):
            raise folder_missing("file")


def _holds_a_store(folder: Folder) -> bool:
    return is_claimed(folder.root) or (folder.root.is_dir() and bool(folder.partitions()))
