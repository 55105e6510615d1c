"""The `sqlite` adapter. It lives in the ledger's database, so the gateway can commit both in one transaction."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

from sqlalchemy import bindparam, delete, insert, select, update

from ..interface import Adapter, AdapterContext, Description, Hit, Page, Record, SearchRequest, Stored
from ..text.analysis import analyse, parse_query
from .database import Database
from .search import find_hits, find_homes
from .session import Session, Statement, among, matching, upsert
from .tables import partitions, postings, records

# Above this many records times query clauses, a search leaves the event loop.
_LIGHT_SEARCH = 40_000
_LIGHT_FETCH = 50

_NAMED = partitions.c.name == bindparam("partition")
_GROW = Statement(
    update(partitions)
    .where(_NAMED)
    .values(
        records=partitions.c.records + bindparam("more_records"),
        total_length=partitions.c.total_length + bindparam("more_length"),
    )
    .returning(partitions.c.id)
)
_CREATE = Statement(upsert(partitions).values(name=bindparam("partition"), records=0, total_length=0))
_DROP_IF_EMPTY = Statement(delete(partitions).where(_NAMED, partitions.c.records == 0))
_INSERT_RECORD = Statement(
    insert(records)
    .values({column: bindparam(column.name) for column in records.c if column.name != "id"})
    .returning(records.c.id)
)
_INSERT_POSTING = Statement(insert(postings))
_IN_PARTITION = records.c.partition_id == select(partitions.c.id).where(_NAMED).scalar_subquery()
_DELETE_RECORDS = Statement(
    delete(records)
    .where(_IN_PARTITION, among(records.c.key, "keys"))
    .returning(records.c.id, records.c.partition_id, records.c.length, records.c.terms)
)
_DELETE_POSTING = Statement(delete(postings).where(*matching(postings, "partition_id", "term", "record_id")))
_BODIES = select(records.c.key, records.c.body).where(_IN_PARTITION)
_FETCH = Statement(_BODIES.where(among(records.c.key, "keys")))
_SCAN = Statement(_BODIES.where(records.c.key > bindparam("after")).order_by(records.c.key).limit(bindparam("limit")))


class SqlAdapter(Adapter):
    """A record's handle is its key."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    def open(cls, context: AdapterContext) -> Self:
        assert context._database is not None, "only the gateway opens this adapter"
        return cls(context._database)

    def describe(self) -> Description:
        return Description(backend_kind="sqlite")

    def stage_add(self, record: Record) -> Callable[[Session], None]:
        """Does the analysis now, and returns the statements to run in a transaction later."""
        document = analyse(record.text)
        length = document.length

        def add(session: Session) -> None:
            growth = {"partition": record.partition, "more_records": 1, "more_length": length}
            while (home := session.first(_GROW, **growth)) is None:
                session.run(_CREATE, partition=record.partition)
            [(number,)] = session.all(
                _INSERT_RECORD,
                partition_id=home[0],
                key=record.key,
                memory_id=record.memory_id,
                length=length,
                sequence=document.sequence,
                terms=" ".join(document.counts),
                body=record.body,
            )
            place = {"partition_id": home[0], "record_id": number, "length": length}
            session.run_many(_INSERT_POSTING, [{**place, "term": t, "count": n} for t, n in document.counts.items()])

        return add

    def stage_remove(self, partition: str, handles: Sequence[str]) -> Callable[[Session], None]:
        def remove(session: Session) -> None:
            removed = session.all(_DELETE_RECORDS, partition=partition, keys=session.listed(handles))
            session.run_many(
                _DELETE_POSTING,
                [
                    {"partition_id": home, "term": term, "record_id": number}
                    for number, home, _, terms in removed
                    for term in terms.split(" ")
                ],
            )
            lost_length = sum(length for _, _, length, _ in removed)
            session.all(_GROW, partition=partition, more_records=-len(removed), more_length=-lost_length)
            session.run(_DROP_IF_EMPTY, partition=partition)

        return remove

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        async with self.database.transaction():
            for record in records:
                await self.database.write(self.stage_add(record))
        return [record.key for record in records]

    async def remove(self, partition: str, handles: Sequence[str]) -> None:
        async with self.database.transaction():
            await self.database.write(self.stage_remove(partition, handles))

    async def fetch(self, partition: str, handles: Sequence[str]) -> Mapping[str, str]:
        def fetch(session: Session) -> dict[str, str]:
            return dict(session.all(_FETCH, partition=partition, keys=session.listed(handles)))

        return await self.database.read(fetch, heavy=len(handles) > _LIGHT_FETCH)

    async def search(self, request: SearchRequest) -> Sequence[Hit]:
        clauses = parse_query(request.query)

        def search_if_light(session: Session) -> list[Hit] | None:
            homes = find_homes(session, request.partitions)
            is_light = sum(home[1] for home in homes) * len(clauses) <= _LIGHT_SEARCH
            return find_hits(session, homes, request, clauses) if is_light else None

        def search(session: Session) -> list[Hit]:
            return find_hits(session, find_homes(session, request.partitions), request, clauses)

        hits = await self.database.read(search_if_light)
        return await self.database.read(search, heavy=True) if hits is None else hits

    async def scan(self, partition: str, cursor: str | None, limit: int) -> Page:
        rows = await self.database.read(
            lambda session: session.all(_SCAN, partition=partition, after=cursor or "", limit=limit),
            heavy=limit > _LIGHT_FETCH,
        )
        found = [Stored(handle=key, key=key, body=body) for key, body in rows]
        return Page(records=found, cursor=found[-1].key if len(found) == limit else None)
