"""The `sqlite` adapter. It lives in the ledger's database, so the gateway can commit both in one transaction."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Self

from pydantic_core import to_json
from sqlalchemy import bindparam, delete, insert, select

from ..interface import Adapter, AdapterContext, Description, Hit, Page, Record, SearchRequest, Stored
from ..text.analysis import analyse, parse_query
from . import blocks
from .base import SqlDatabase
from .search import SqlCorpus
from .session import Session, Statement, among
from .tables import records

# Above this many indexed terms times query clauses, a search leaves the event loop.
_LIGHT_SEARCH = 800_000
_LIGHT_FETCH = 50
_LIGHT_ADD = 50_000

_INSERT_RECORD = Statement(
    insert(records).values({column: bindparam(column.name) for column in records.c if column.name != "id"}).inline()
)
_IN_PARTITION = records.c.partition == bindparam("partition")
_DELETE_RECORDS = Statement(
    delete(records)
    .where(_IN_PARTITION, among(records.c.key, "keys"))
    .returning(records.c.block_id, records.c.id, records.c.length, records.c.counts)
)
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
        return Description(backend_kind="sqlite", has_search=False)

    def stage_add(self, records: Sequence[Record]) -> Callable[[Session], None]:
        """Does the analysis now, and returns the statements to run in a transaction later."""
        documents = [analyse(record.text) for record in records]
        lengths = [document.length for document in documents]
        counts = [to_json(document.counts).decode() for document in documents]
        sequences = [document.sequence for document in documents]

        def add(session: Session) -> None:
            homes, filled = blocks.make_room(session, [record.partition for record in records], lengths)
            rows = [
                (record.partition, record.key, block, record.memory_id, length, sequence, terms, record.body)
                for record, block, length, sequence, terms in zip(
                    records, homes, lengths, sequences, counts, strict=True
                )
            ]
            session.run_many(_INSERT_RECORD, rows)
            for block in filled:
                blocks.write_postings(session, block)

        return add

    def stage_remove(self, partition: str, handles: Sequence[str]) -> Callable[[Session], None]:
        def remove(session: Session) -> None:
            removed = sorted(session.all(_DELETE_RECORDS, partition=partition, keys=session.listed(handles)))
            for block, rows in groupby(removed, itemgetter(0)):
                blocks.leave(session, block, [row[1:] for row in rows])

        return remove

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        heavy = sum(len(record.body) for record in records) > _LIGHT_ADD
        add = await asyncio.to_thread(self.stage_add, records) if heavy else self.stage_add(records)
        async with self.database.transaction():
            await self.database.write(add, heavy=heavy)
        return [record.key for record in records]

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        async with self.database.transaction():
            await self.database.write(self.stage_remove(partition, handles), heavy=len(handles) > _LIGHT_FETCH)

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        def fetch(session: Session) -> dict[str, str]:
            return dict(session.all(_FETCH, partition=partition, keys=session.listed(handles)))

        return await self.database.read(fetch, heavy=len(handles) > _LIGHT_FETCH)

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        clauses = parse_query(request.query)

        def search_if_light(session: Session) -> list[Hit] | None:
            corpus = SqlCorpus(session, request)
            work = (corpus.size + corpus.total_length) * len(clauses)
            # A clause of stop words alone reads the whole partition.
            is_light = work <= _LIGHT_SEARCH and all(clause.terms for clause in clauses)
            return corpus.hits(clauses, request.limit) if is_light else None

        def search(session: Session) -> list[Hit]:
            return SqlCorpus(session, request).hits(clauses, request.limit)

        hits = await self.database.read(search_if_light, snapshot=True)
        return await self.database.read(search, heavy=True, snapshot=True) if hits is None else hits

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        rows = await self.database.read(
            lambda session: session.all(_SCAN, partition=partition, after=cursor or "", limit=limit),
            heavy=limit > _LIGHT_FETCH,
        )
        found = [Stored(handle=key, key=key, body=body) for key, body in rows]
        return Page(records=found, cursor=found[-1].key if len(found) == limit else None)
