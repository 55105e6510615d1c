"""Opens the graph's database, and keeps each record and its nodes in one transaction."""

from collections.abc import Mapping, Sequence
from typing import Self

from filelock import FileLock
from sqlalchemy import select

from ..interface import AdapterContext, AdapterUnavailable, Anchor, Description, Hit, Record, SearchRequest
from ..sql.database import Database, read_only
from ..sql.file_format import Format, create_database, format_of
from ..sql.own_file import InOwnFile
from ..sql.session import Session, Statement
from ..standalone import UseMark, explaining_failure
from . import blocks, nodes, tables

DEFAULT_FILE = "graph.db"
FORMAT = Format(application_id=int.from_bytes(b"MWgr"), version=1)

_ANY_RECORD = Statement(select(tables.records.c.id).limit(1))
# More characters than this are written off the event loop.
_LIGHT_WRITE = 20_000


class GraphAdapter(InOwnFile):
    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        path, mark = context.location or context.data_dir / DEFAULT_FILE, UseMark(context.data_dir, "graph")
        with explaining_failure(path):
            if not path.exists():
                mark.require_unset(path, "--graph-db-path")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{path}.lock", mode=0o600):
                found = format_of(path)
                if found is None:
                    mark.require_unset(path, "--graph-db-path")
                    return cls(create_database(path, tables.metadata, FORMAT), mark)
                if found.application_id != FORMAT.application_id:
                    raise AdapterUnavailable(
                        f"{path} is not a Memwarden graph. Give --graph-db-path a new file; "
                        "`memwarden migrate` copies memories from another gateway."
                    )
                if found != FORMAT:
                    raise AdapterUnavailable(f"{path} has format {found.version}, which needs a later Memwarden.")
                with read_only(path) as session:
                    if session.first(_ANY_RECORD):
                        mark.set()
                return cls(Database(path), mark)

    def describe(self) -> Description:
        return Description(backend_kind="sqlite_graph", has_graph=True, has_search=False, erasure="bytes_gone")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        def add(session: Session) -> None:
            blocks.add(session, records)
            nodes.add(session, records)

        self._mark.set()
        is_heavy = sum(len(record.text) + len(record.body) for record in records) > _LIGHT_WRITE
        async with self.database.transaction():
            await self.database.write(add, heavy=is_heavy)
        return [record.key for record in records]

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        def remove(session: Session) -> None:
            blocks.remove(session, partition, handles)
            nodes.remove(session, partition, handles)

        async with self.database.transaction():
            await self.database.write(remove, heavy=True)

    async def linked(self, anchors: Sequence[Anchor], request: SearchRequest) -> Mapping[Anchor, Sequence[Hit]]:
        return await self.database.read(
            lambda session: nodes.linked(session, anchors, request), heavy=True, snapshot=True
        )
