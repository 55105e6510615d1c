"""The Zep user of each partition: found, made on the first write, and deleted when empty if that was asked for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from zep_cloud.types import User

from memwarden import BackendError

from ..failures import failure
from .connection import Connection, required
from .episodes import FORMAT, MARKER, Episodes

T = TypeVar("T")

# Set before a deletion, so that a gateway that restarts during it does not write to a doomed user.
_CLOSING = "memwarden_closing"
_REMEMBERED = 50_000


def is_our_user(user: User) -> bool:
    return MARKER in (user.metadata or {})


def still_deleting() -> BackendError:
    return failure("unavailable", "Zep has not finished a deletion.", retryable=True)


@dataclass
class _Gate:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    writers: int = 0


class Users:
    def __init__(self, zep: Connection, episodes: Episodes, *, deletes_empty: bool) -> None:
        self._zep = zep
        self._episodes = episodes
        self._deletes_empty = deletes_empty
        self._graphs: LRUCache[str, str] = LRUCache(_REMEMBERED)
        self._gates: WeakValueDictionary[str, _Gate] = WeakValueDictionary()
        self._deletion_tasks: dict[str, str] = {}

    async def read(self, partition: str, read: Callable[[str], Awaitable[T | None]]) -> T | None:
        """Reads from the partition's graph, if it has one. `read` answers None for a graph that is gone."""
        if (graph := self._graphs.get(partition)) and (result := await read(graph)) is not None:
            return result
        user = await self._look_up(partition)
        return await read(required(user.graph_uuid)) if user and is_our_user(user) else None

    def forget(self, partition: str) -> None:
        self._graphs.pop(partition, None)

    @asynccontextmanager
    async def writing(self, partition: str) -> AsyncIterator[str]:
        """Gives the partition's graph, and keeps this process from deleting it meanwhile."""
        gate = self._gates.setdefault(partition, _Gate())
        async with gate.lock:
            is_sure = gate.writers or not self._deletes_empty
            graph = (self._graphs.get(partition) if is_sure else None) or await self._open(partition)
            gate.writers += 1
        try:
            yield graph
        finally:
            gate.writers -= 1

    async def delete_if_empty(self, partition: str) -> None:
        gate = self._gates.setdefault(partition, _Gate())
        async with gate.lock:
            await self._await_deletion(partition)
            user = None if gate.writers else await self._look_up(partition)
            if user and is_our_user(user) and await self._is_empty(user):
                await self._mark(user, closing=True)
                await self._delete(partition, user)

    async def _open(self, partition: str) -> str:
        await self._await_deletion(partition)
        user = await self._look_up(partition)
        if user and is_our_user(user) and _is_closing(user):
            if await self._is_empty(user):
                await self._delete(partition, user)
                user = None
            else:
                # Only an empty user is ever deleted, so this mark came late and no deletion followed it.
                await self._mark(user, closing=False)
        if user is None:
            create = partial(self._zep.users.create, user_id=_name(partition), metadata={MARKER: FORMAT})
            user = await self._zep.call(create, none_on=(409,)) or await self._look_up(partition)
            if user is None or _is_closing(user):
                raise still_deleting()
        if not is_our_user(user):
            raise failure("refused", f"The Zep user {_name(partition)} was not made by Memwarden.", retryable=False)
        graph = self._graphs[partition] = required(user.graph_uuid)
        return graph

    async def _look_up(self, partition: str) -> User | None:
        user = await self._zep.call(partial(self._zep.users.lookup, user_id=_name(partition)), none_on=(404,))
        if user and is_our_user(user) and not _is_closing(user):
            self._graphs[partition] = required(user.graph_uuid)
        else:
            self.forget(partition)
        return user

    async def _is_empty(self, user: User) -> bool:
        """Anybody's episode counts."""
        page = await self._episodes.page(required(user.graph_uuid), limit=1)
        return not (page and (page.items or page.next_cursor))

    async def _mark(self, user: User, *, closing: bool) -> None:
        metadata = {MARKER: FORMAT, _CLOSING: closing}
        await self._zep.call(partial(self._zep.users.update, required(user.uuid_), metadata=metadata))

    async def _delete(self, partition: str, user: User) -> None:
        self.forget(partition)
        if deleted := await self._zep.call(partial(self._zep.users.delete, required(user.uuid_)), none_on=(404,)):
            self._deletion_tasks[partition] = required(required(deleted.task).uuid_)
            await self._await_deletion(partition)

    async def _await_deletion(self, partition: str) -> None:
        async def has_succeeded() -> bool:
            task = await self._zep.call(partial(self._zep.tasks.get, self._deletion_tasks[partition]), none_on=(404,))
            if task and task.status in ("pending", "processing"):
                return False
            del self._deletion_tasks[partition]
            if task is None or task.status != "succeeded":
                raise still_deleting()
            return True

        if partition in self._deletion_tasks and not await self._zep.until(has_succeeded):
            raise still_deleting()


def _name(partition: str) -> str:
    return f"memwarden-{partition}"


def _is_closing(user: User) -> bool:
    return bool((user.metadata or {}).get(_CLOSING))
