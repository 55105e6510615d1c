"""A script for Cognee's own Python, which has nothing of Memwarden's. It answers each line of JSON with one.

It calls Cognee's ingestion task and vector engine, not its pipelines. Those go an item at a time, copy their input
into a log table, and open a graph database that may install an extension.
"""

import asyncio
import fcntl
import json
import logging
import os
import sqlite3
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO
from uuid import NAMESPACE_OID, UUID, uuid5

# Nothing that Cognee or a native library prints may pass for a reply.
_REPLIES = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
logging.disable()

import sqlalchemy as sql  # noqa: E402
from cognee.context_global_variables import set_database_global_context_variables  # noqa: E402
from cognee.infrastructure.databases.relational import get_relational_engine  # noqa: E402
from cognee.infrastructure.databases.vector import get_vector_engine_async  # noqa: E402
from cognee.infrastructure.databases.vector.embeddings.EmbeddingEngine import EmbeddingResult  # noqa: E402
from cognee.infrastructure.databases.vector.lancedb.LanceDBAdapter import IndexSchema  # noqa: E402
from cognee.modules.data.methods import get_datasets_by_name  # noqa: E402
from cognee.modules.data.models import Data  # noqa: E402
from cognee.modules.engine.operations.setup import setup  # noqa: E402
from cognee.modules.pipelines.layers.resolve_authorized_user_dataset import (  # noqa: E402
    resolve_authorized_user_dataset,
)
from cognee.modules.users.methods import get_default_user  # noqa: E402
from cognee.tasks.ingestion.data_item import DataItem  # noqa: E402
from cognee.tasks.ingestion.ingest_data import ingest_data  # noqa: E402

_FORMAT = 1
_CHUNKS = "DocumentChunk_text"
_MOST_VERSIONS = 24
# The working directory is the adapter's folder.
_UNSCRUBBED = Path("unscrubbed")


class GivenVectors:
    """Cognee's embedding engine. The gateway sends each text's vector, so this process needs no model."""

    def __init__(self) -> None:
        self.model = os.environ["EMBEDDING_MODEL"]
        self.dimensions = int(os.environ["EMBEDDING_DIMENSIONS"])
        self.vectors: dict[str, list[float]] = {}

    async def embed_text(self, text: list[str]) -> Any:
        return EmbeddingResult([self.vectors[each] for each in text], tokens=0)

    def get_vector_size(self) -> int:
        return self.dimensions

    def get_batch_size(self) -> int:
        return 500


class Store:
    """Each public method is a call of the adapter's."""

    def __init__(self, user: Any, given: GivenVectors) -> None:
        self._user = user
        self._given = given

    async def check(self) -> None:
        await self._rows(sql.select(Data.id).limit(1))

    async def add(self, partition: str, records: list[dict[str, Any]]) -> None:
        name = _dataset_name(partition)
        dataset = await self._dataset(partition) or (await resolve_authorized_user_dataset(name, user=self._user))[1]
        items, chunks = [], []
        for record in records:
            data_id = _data_id(partition, record["key"])
            names = {"memwarden": _FORMAT, "key": record["key"], "memory_id": record["memory_id"]}
            metadata = {**names, "body": record["body"], "chunks": len(record["chunks"])}
            # Without `literal_text`, Cognee would fetch a text that looks like a URL, and read one like a path.
            items.append(DataItem(record["text"], data_id=data_id, external_metadata=metadata, literal_text=True))
            source = {"document_id": str(data_id), "external_metadata": json.dumps(names)}
            chunks += [
                IndexSchema(id=str(_chunk_id(data_id, index)), text=text, chunk_index=index, **source)
                for index, text in enumerate(record["chunks"])
            ]
        # A write that is cut short leaves files that no row names.
        was_clean = _owe_scrub(partition)
        self._given.vectors = {text: vector for record in records for text, vector in record["vectors"].items()}
        async with self._engine_of(dataset) as engine:
            await ingest_data(items, name, self._user, dataset_id=dataset.id)
            if chunks:
                # Left to make a missing collection itself, `create_data_points` deadlocks.
                await engine.create_collection(_CHUNKS, IndexSchema)
                await engine.create_data_points(_CHUNKS, chunks)
                await _compact_if_due(engine)
        self._given.vectors = {}
        if was_clean:
            (_UNSCRUBBED / partition).unlink()

    async def fetch(self, partition: str, keys: list[str]) -> dict[str, str]:
        return {row.external_metadata["key"]: row.external_metadata["body"] for row in await self._own(partition, keys)}

    async def remove(self, partition: str, keys: list[str]) -> None:
        if not (rows := await self._own(partition, keys)):
            return
        _owe_scrub(partition)
        database = get_relational_engine()
        async with self._engine_of(await self._dataset(partition)) as engine:
            # The rows go last, so that a removal which is cut short is not taken for done.
            chunks = [_chunk_id(row.id, index) for row in rows for index in range(row.external_metadata["chunks"])]
            await engine.delete_data_points(_CHUNKS, chunks)
            async with database.get_async_session() as session:
                await session.execute(sql.delete(Data).where(Data.id.in_([row.id for row in rows])))
                await session.commit()
            for location in {place for row in rows for place in (row.raw_data_location, row.original_data_location)}:
                await database.remove_data_file_if_unreferenced(location)
            await _compact_if_due(engine)

    async def scan(self, partition: str, cursor: str | None, limit: int) -> list[tuple[str, str]]:
        if not (dataset := await self._dataset(partition)):
            return []
        query = sql.select(Data.external_metadata).where(
            Data.dataset_id == dataset.id,
            Data.external_metadata["memwarden"].as_integer() == _FORMAT,
            Data.id > (_data_id(partition, cursor) if cursor else UUID(int=0)),
        )
        return [(ours["key"], ours["body"]) for (ours,) in await self._rows(query.order_by(Data.id).limit(limit))]

    async def search(
        self, partitions: list[str], vector: list[float], floor: float, limit: int
    ) -> list[tuple[float, str, str]]:
        """Each partition's best records, at least up to the limit: a cosine, a key and a memory's id."""
        found: list[tuple[float, str, str]] = []
        for dataset in await get_datasets_by_name(list(map(_dataset_name, partitions)), self._user.id):
            async with self._engine_of(dataset) as engine:
                if await engine.has_collection(_CHUNKS):
                    found += await _nearest(engine, vector, floor, limit)
        return found

    async def scrub(self) -> bool:
        """Cognee's deletes leave the text in its Lance tables, and in SQLite's free pages and journal."""
        if not (owed := list(_UNSCRUBBED.iterdir())):
            return True
        for dataset in await get_datasets_by_name([_dataset_name(mark.name) for mark in owed], self._user.id):
            async with self._engine_of(dataset) as engine:
                if await engine.has_collection(_CHUNKS):
                    table = await engine.get_collection(_CHUNKS)
                    rows = await table.to_arrow()
                    await (await engine.get_connection()).create_table(_CHUNKS, rows, mode="overwrite")
                    await _compact(table := await engine.get_collection(_CHUNKS))
                    # Versions are dropped by age, so one outlives this if the clock was set back.
                    if len(await table.list_versions()) > 1:
                        return False
        locations = await self._rows(sql.select(Data.raw_data_location, Data.original_data_location))
        in_use = {Path(location).name for row in locations for location in row}
        for path in Path("data").rglob("*"):
            if path.name not in in_use and path.is_file():
                path.unlink()
        with closing(sqlite3.connect(get_relational_engine().db_path, isolation_level=None)) as database:
            database.execute("VACUUM")
            if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                return False
        for mark in owed:
            mark.unlink()
        return True

    async def _dataset(self, partition: str) -> Any:
        return next(iter(await get_datasets_by_name(_dataset_name(partition), self._user.id)), None)

    async def _own(self, partition: str, keys: list[str]) -> Sequence[Any]:
        columns = (Data.id, Data.external_metadata, Data.raw_data_location, Data.original_data_location)
        return await self._rows(sql.select(*columns).where(Data.id.in_([_data_id(partition, key) for key in keys])))

    async def _rows(self, query: Any) -> Sequence[Any]:
        async with get_relational_engine().get_async_session() as session:
            return list(await session.execute(query))

    @asynccontextmanager
    async def _engine_of(self, dataset: Any) -> AsyncIterator[Any]:
        async with set_database_global_context_variables(dataset.id, dataset.owner_id):
            yield await get_vector_engine_async()


async def _nearest(engine: Any, vector: list[float], floor: float, limit: int) -> list[tuple[float, str, str]]:
    depth = limit
    while True:
        chunks = await engine.search(_CHUNKS, query_vector=vector, limit=depth, include_payload=True)
        near = [chunk for chunk in chunks if 1 - chunk.score >= floor]
        best: dict[str, tuple[float, str, str]] = {}
        for chunk in near:
            if "memwarden" in (ours := json.loads(chunk.payload["external_metadata"] or "{}")):
                best.setdefault(ours["key"], (min(1 - chunk.score, 1.0), ours["key"], ours["memory_id"]))
        # A long record's chunks may have used up the depth.
        if len(best) >= limit or len(near) < depth:
            return list(best.values())
        depth *= 4


async def _compact_if_due(engine: Any) -> None:
    if await engine.has_collection(_CHUNKS):
        table = await engine.get_collection(_CHUNKS)
        if len(await table.list_versions()) >= _MOST_VERSIONS:
            await _compact(table)


async def _compact(table: Any) -> None:
    await table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)


def _owe_scrub(partition: str) -> bool:
    """Returns whether none was owed before."""
    was_clean = not (_UNSCRUBBED / partition).exists()
    (_UNSCRUBBED / partition).touch()
    return was_clean


def _dataset_name(partition: str) -> str:
    return f"memwarden_{partition}"


def _data_id(partition: str, key: str) -> UUID:
    return uuid5(NAMESPACE_OID, f"memwarden/{partition}/{key}")


def _chunk_id(data_id: UUID, index: int) -> UUID:
    return uuid5(data_id, str(index))


def _reply(**reply: Any) -> None:
    print(json.dumps(reply), file=_REPLIES, flush=True)


async def _serve(lock: TextIO) -> None:
    given = GivenVectors()
    # Cognee has no way to register an engine.
    engines: Any = import_module("cognee.infrastructure.databases.vector.embeddings.get_embedding_engine")
    engines.create_embedding_engine = lambda *_: given
    _UNSCRUBBED.mkdir(exist_ok=True)
    # Gateways that share the folder take turns.
    fcntl.flock(lock, fcntl.LOCK_EX)
    await setup()
    store = Store(await get_default_user(), given)
    fcntl.flock(lock, fcntl.LOCK_UN)
    _reply(result=version("cognee"))
    while line := await asyncio.to_thread(sys.stdin.readline):
        name, arguments = json.loads(line)
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            reply = {"result": await getattr(store, name)(**arguments)}
        except Exception as error:
            # Its message may quote a memory.
            reply = {"error": type(error).__name__}
        fcntl.flock(lock, fcntl.LOCK_UN)
        _reply(**reply)


async def _main() -> None:
    try:
        with Path("memwarden.lock").open("a") as lock:
            await _serve(lock)
    finally:
        # An open connection's thread would keep the process alive.
        await get_relational_engine().engine.dispose()


if __name__ == "__main__":
    asyncio.run(_main())
