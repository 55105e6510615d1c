"""What the adapter needs of Mem0, wherever it runs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ...interface import Description, Record, SearchRequest
from .items import Item


class Listing(NamedTuple):
    items: Sequence[Item]
    cursor: str | None
    total: int | None = None


class Store(Protocol):
    description: Description

    async def add(self, records: Sequence[Record]) -> Sequence[str]: ...

    async def get(self, ids: Sequence[str]) -> Sequence[Item]:
        """Leaves out those that are not there."""

    async def delete(self, ids: Sequence[str]) -> None: ...

    async def forget_past(self, ids: Sequence[str]) -> None:
        """Clears what Mem0 keeps beside memories that others wrote, where it can. They may be gone already."""

    async def own(self, partition: str, cursor: str | None, limit: int, key: str | None = None) -> Listing: ...

    async def others(self, cursor: str | None, limit: int) -> Listing:
        """May include some of ours."""

    async def search(self, request: SearchRequest) -> Sequence[Item]: ...

    async def check(self) -> None: ...

    async def scrub(self) -> None: ...

    async def close(self) -> None: ...
