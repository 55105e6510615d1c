"""Which archives hold a partition. Letta's names are not unique, so gateways that race may each make one."""

import asyncio
from weakref import WeakValueDictionary

from cachetools import LRUCache

from .api import MOST_RESULTS, Api, Archive

_PREFIX = "memwarden-"
_DESCRIPTION = "Written by Memwarden (format 1). Change its passages through the gateway."
_REMEMBERED = 10_000


def is_ours(archive: Archive) -> bool:
    return archive.name.startswith(_PREFIX) and archive.description == _DESCRIPTION


class Archives:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._for_writing = LRUCache[str, Archive](_REMEMBERED)
        self._creating = WeakValueDictionary[str, asyncio.Lock]()

    async def of(self, partition: str) -> list[Archive]:
        """Asked afresh, since another gateway may have just made one."""
        return await self._api.archives(name=_PREFIX + partition, limit=MOST_RESULTS)

    async def for_writing(self, partition: str) -> Archive:
        async with self._creating.setdefault(partition, asyncio.Lock()):
            if (archive := self._for_writing.get(partition)) is None:
                archive = next(filter(is_ours, await self.of(partition)), None)
                archive = archive or await self._api.create_archive(_PREFIX + partition, _DESCRIPTION)
                self._for_writing[partition] = archive
            return archive

    def forget(self, partition: str) -> None:
        self._for_writing.pop(partition, None)
