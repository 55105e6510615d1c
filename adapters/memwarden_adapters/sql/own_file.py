"""The `sqlite` adapter in a file of its own, apart from the ledger, as a router may have several."""

from collections.abc import Sequence
from typing import Self

from filelock import FileLock

from ..interface import AdapterContext, AdapterUnavailable, Record
from ..standalone import UseMark, explaining_failure
from .adapter import SqlAdapter
from .database import Database
from .file_format import Format, create_database, format_of
from .tables import metadata

DEFAULT_FILE = "memories.db"

_FORMAT = Format(application_id=int.from_bytes(b"MWsq"), version=1)


class InOwnFile(SqlAdapter):
    """The ledger scrubs and closes only its own database."""

    def __init__(self, database: Database, mark: UseMark) -> None:
        super().__init__(database)
        self._mark = mark

    async def scrub(self) -> bool:
        return await self.database.scrub()

    async def close(self) -> None:
        self.database.close()


class SqliteFileAdapter(InOwnFile):
    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        path, mark = context.location or context.data_dir / DEFAULT_FILE, UseMark(context.data_dir, "sqlite")
        with explaining_failure(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{path}.lock", mode=0o600):
                if (found := format_of(path)) is None:
                    mark.require_unset(path, "its path")
                    return cls(create_database(path, metadata, _FORMAT), mark)
                if found != _FORMAT:
                    raise AdapterUnavailable(f"{path} is another kind of database, or needs a later Memwarden.")
                return cls(Database(path), mark)

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        self._mark.set()
        return await super().add(records)
