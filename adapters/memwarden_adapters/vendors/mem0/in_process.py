"""Mem0 in this process. Embedded Qdrant is not thread-safe, so one thread makes every call."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar

import numpy as np
from qdrant_client import models

from memwarden import BackendError

from ...embedder import Embedder, Vectors
from ...interface import AdapterUnavailable, Description, Record, SearchRequest
from ..embedding import embed
from . import traces
from .collection import ModelFile, open_mem0, open_qdrant
from .items import KEY, MARKER, Item, id_in, metadata_of, scope_in, text_of
from .options import Options
from .store import Listing

T = TypeVar("T")

_MIN_SIMILARITY = 0.25
# A quantised model and its original agree more closely than this, and different models hardly at all.
_SAME_MODEL = 0.9
_SAMPLES = 5
_IS_FOREIGN = models.IsEmptyCondition(is_empty=models.PayloadField(key=MARKER))


class _Embedded:
    """Mem0's embedder. It hands over vectors that the gateway's model has already made."""

    def __init__(self, texts: Sequence[str], vectors: Vectors) -> None:
        self._vectors = dict(zip(texts, vectors, strict=True))

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        return self._vectors[text].tolist()


class InProcessStore:
    def __init__(self, folder: Path, embedder: Embedder, options: Options) -> None:
        self._folder, self._collection, self._embedder = folder, options.collection, embedder
        self._history = options.history_path and options.history_path.expanduser()
        self._floor = _MIN_SIMILARITY if options.min_similarity is None else options.min_similarity
        if options.path and not self._file_of(self._collection).exists() and any(folder.glob("*")):
            raise AdapterUnavailable(f"{folder} has no Mem0 collection called {self._collection!r}.")
        try:
            with ExitStack() as opened:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._qdrant = opened.enter_context(open_qdrant(folder))
                self._model_file = ModelFile(folder, self._collection, embedder.identity)
                self._mem0 = open_mem0(self._qdrant, folder, self._collection, embedder.identity)
                opened.callback(self._mem0.close)
                self.description = self._describe(is_shared=options.path is not None)
                self._opened = opened.pop_all()
        except (OSError, sqlite3.Error, ValueError, UnpicklingError) as error:
            reason = getattr(error, "strerror", None) or "it is damaged, or not a folder of Qdrant's"
            raise AdapterUnavailable(f"Cannot open Mem0 in {folder}: {reason}.") from None
        self._thread = ThreadPoolExecutor(1, "mem0")

    async def add(self, records: Sequence[Record]) -> Sequence[str]:
        texts = [text_of(record) for record in records]
        embedded = _Embedded(texts, await self._vectors(texts))
        # One at a time, so that others get their turn and a deadline stops the rest.
        return [await self._run(partial(self._add, record, embedded)) for record in records]

    async def get(self, ids: Sequence[str]) -> Sequence[Item]:
        return [_item(point) for point in await self._run(lambda: self._qdrant.retrieve(self._collection, ids))]

    async def delete(self, ids: Sequence[str]) -> None:
        for id_ in ids:
            await self._run(partial(self._delete, id_))

    async def forget_past(self, ids: Sequence[str]) -> None:
        if self._history:
            await self._run(partial(traces.delete_history, self._history, ids))
        await self._run(partial(traces.unlink_entities, self._qdrant, self._collection, ids))

    async def own(self, partition: str, cursor: str | None, limit: int, key: str | None = None) -> Listing:
        conditions = [_any_of("user_id", [partition]), *([_any_of(KEY, [key])] if key else [])]
        return await self._list(models.Filter(must=conditions, must_not=[_IS_FOREIGN]), cursor, limit)

    async def others(self, cursor: str | None, limit: int) -> Listing:
        foreign = models.Filter(must=[_IS_FOREIGN])
        total = await self._run(lambda: self._qdrant.count(self._collection, foreign).count)
        return (await self._list(foreign, cursor, limit))._replace(total=total)

    async def search(self, request: SearchRequest) -> Sequence[Item]:
        """Asks Qdrant itself. `Memory.search` ranks alike, but covers one owner a call and takes `*` for everyone."""
        (vector,) = await self._vectors([request.query])
        scopes = [models.Filter(must=[_any_of("user_id", request.partitions)], must_not=[_IS_FOREIGN])]
        for field, name in map(scope_in, request.adopted_places):
            owner = _any_of(field, [name]) if name else models.IsEmptyCondition(is_empty=models.PayloadField(key=field))
            scopes.append(models.Filter(must=[owner, _IS_FOREIGN]))
        hidden = {id_in(handle) for handle in request.hidden}
        query = partial(
            self._qdrant.query_points,
            self._collection,
            vector.tolist(),
            query_filter=models.Filter(should=[*scopes]),
            limit=request.limit + len(hidden),
            score_threshold=self._floor,
        )
        points = (await self._run(query)).points
        return [_item(point) for point in points if point.id not in hidden][: request.limit]

    async def check(self) -> None:
        if not await self._run(self._file_of(self._collection).exists):
            raise BackendError("Mem0's folder has gone.", {"reason": "unavailable", "retryable": True})
        await self._settle_model()

    async def scrub(self) -> None:
        entities = self._file_of(traces.entities_of(self._collection))
        for path in (self._file_of(self._collection), entities if entities.exists() else None, self._history):
            if path:
                await self._run(partial(traces.vacuum, path))

    async def close(self) -> None:
        await self._run(self._opened.close)
        self._thread.shutdown()

    def _describe(self, *, is_shared: bool) -> Description:
        description = Description(backend_kind="mem0", retrieval_mode="semantic")
        if self._history and traces.has_messages(self._history):
            leaves = "Mem0's history database holds recent chat messages, which may repeat an adopted memory."
        elif is_shared and not self._history:
            leaves = "Mem0's history database, which history_path does not name, keeps the text of adopted memories."
        else:
            return replace(description, erasure="bytes_gone")
        return replace(description, erasure_leaves=leaves)

    def _add(self, record: Record, embedded: _Embedded) -> str:
        self._mem0.embedding_model = embedded
        try:
            added = self._mem0.add(text_of(record), user_id=record.partition, metadata=metadata_of(record), infer=False)
        finally:
            self._mem0.embedding_model = None
            self._drop_history()
        return str(added["results"][0]["id"])

    def _delete(self, id_: str) -> None:
        if self._mem0.vector_store.get(id_):
            self._mem0.delete(id_)
            self._drop_history()

    def _drop_history(self) -> None:
        """It is in memory, where it would only grow."""
        with self._mem0.db.connection as history:
            history.execute("DELETE FROM history")

    async def _list(self, where: models.Filter, cursor: str | None, limit: int) -> Listing:
        points, after = await self._run(lambda: self._qdrant.scroll(self._collection, where, limit, offset=cursor))
        return Listing([_item(point) for point in points], None if after is None else str(after))

    async def _vectors(self, texts: Sequence[str]) -> Vectors:
        await self._settle_model()
        return await embed(self._embedder, texts)

    async def _settle_model(self) -> None:
        """Mem0 does not record its model, so a few of the texts already there are embedded again and compared."""
        if self._model_file.is_written:
            return
        points, _ = await self._run(lambda: self._qdrant.scroll(self._collection, limit=_SAMPLES, with_vectors=True))
        if samples := [(text, _dense(point.vector)) for point in points if (text := _item(point).text)]:
            ours = await embed(self._embedder, [text for text, _ in samples])
            theirs = np.array([vector for _, vector in samples])
            if np.median((ours * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)) < _SAME_MODEL:
                message = "Mem0's vectors were made by another model: give that one as --embedding-model."
                raise BackendError(message, {"reason": "other_model", "retryable": False})
        await self._run(self._model_file.write)

    async def _run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _file_of(self, collection: str) -> Path:
        return self._folder / "collection" / collection / "storage.sqlite"


def _any_of(field: str, values: Sequence[str]) -> models.Condition:
    return models.FieldCondition(key=field, match=models.MatchAny(any=list(values)))


def _dense(vector: Any) -> Any:
    return vector[""] if isinstance(vector, dict) else vector


def _item(point: models.Record | models.ScoredPoint) -> Item:
    payload = point.payload or {}
    return Item(str(point.id), str(payload.get("data") or ""), payload, payload, getattr(point, "score", 0.0))
