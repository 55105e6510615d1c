"""The `sqlite` adapter. It lives in the ledger's database, so the gateway can commit both in one transaction."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

from sqlalchemy import bindparam, delete, insert, select

from ..interface import Adapter, AdapterContext, Description, Page, Record, Stored
from .base import SqlDatabase
from .session import Session, Statement, among
from .tables import records

# With more records or characters than these, the work leaves the event loop.
_LIGHT_FETCH = 50
_LIGHT_ADD = 50_000

_INSERT = Statement(insert(records))
_IN_PARTITION = records.c.partition == bindparam("partition")
_DELETE = Statement(delete(records).where(_IN_PARTITION, among(records.c.key, "keys")))
_BODIES = select(records.c.key, records.c.body).where(_IN_PARTITION)
_FETCH = Statement(_BODIES.where(among(records.c.key, "keys")))
_SCAN = Statement(_BODIES.where(records.c.key > bindparam("after")).order_by(records.c.key).limit(bindparam("limit")))


class SqlAdapter(Adapter):
    """A record's handle is its key."""

    def __init__(self, database: SqlDatabase) -> None:
        self.database = database

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        assert context._database is not None, "only the gateway opens this adapter"
        return cls(context._database)

    def describe(self) -> Description:
        return Description(backend_kind="sqlite", has_search=False, erasure="bytes_gone")

    def stage_add(self, records: Sequence[Record]) -> Callable[[Session], None]:
        """Returns the statements to run in a transaction later."""
        rows = [(record.partition, record.key, record.memory_id, record.body) for record in records]
        return lambda session: session.run_many(_INSERT, rows)

    def stage_remove(self, partition: str, handles: Sequence[str]) -> Callable[[Session], None]:
        def remove(session: Session) -> None:
            session.run(_DELETE, partition=partition, keys=session.listed(handles))

        return remove

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        heavy = sum(len(record.body) for record in records) > _LIGHT_ADD
        async with self.database.transaction():
            await self.database.write(self.stage_add(records), heavy=heavy)
        return [record.key for record in records]

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        async with self.database.transaction():
            await self.database.write(self.stage_remove(partition, handles), heavy=len(handles) > _LIGHT_FETCH)

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        def fetch(session: Session) -> dict[str, str]:
            return dict(session.all(_FETCH, partition=partition, keys=session.listed(handles)))

        return await self.database.read(fetch, heavy=len(handles) > _LIGHT_FETCH)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        rows = await self.database.read(
            lambda session: session.all(_SCAN, partition=partition, after=cursor or "", limit=limit),
            heavy=limit > _LIGHT_FETCH,
        )
        found = [Stored(handle=key, key=key, body=body) for key, body in rows]
        return Page(records=found, cursor=found[-1].key if len(found) == limit else None)

    async def find_handle(self, partition: str, key: str) -> str | None:
        return key if await self.fetch(partition, [key]) else None
