"""What the ledger and the SQL adapter need of a database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import ClassVar, TypeVar

from sqlalchemy import Connection

from .session import Session

T = TypeVar("T")


class Unusable(Exception):
    """The database cannot hold a store. The message is one line, for a person, and holds no secret."""


class KeyTooLong(Exception):
    """A tenant and the ids in one key are longer than the database can index."""


class SqlDatabase(ABC):
    Error: ClassVar[type[Exception]]
    """The base of the driver's errors."""
    longest_key_bytes: ClassVar[int | None] = None

    @abstractmethod
    async def read(self, work: Callable[[Session], T], *, heavy: bool = False, snapshot: bool = False) -> T:
        """With `snapshot`, no commit comes between the statements of `work`. It may be run twice."""

    @abstractmethod
    def transaction(self, scopes: Collection[str] | None = None) -> AbstractAsyncContextManager[None]:
        """Excludes other writers in any process: at least those that share a scope, and with None all of them.

        Leaving the block commits to disk.
        """

    @abstractmethod
    async def write(self, work: Callable[[Session], T], *, heavy: bool = False) -> T:
        """Runs `work` inside the open transaction."""

    @abstractmethod
    async def scrub(self) -> bool:
        """Clears away what is left of deleted rows, as far as the database allows. False asks to try again."""

    @abstractmethod
    def schema_connection(self) -> AbstractContextManager[Connection]:
        """A SQLAlchemy connection in an exclusive transaction, for migrations at start-up."""

    @abstractmethod
    def close(self) -> None: ...
