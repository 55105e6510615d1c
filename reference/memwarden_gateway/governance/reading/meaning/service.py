"""What a search asks of the model."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import numpy as np
import structlog
from numpy.typing import NDArray

from memwarden import BackendError
from memwarden_adapters.calling import backend_error
from memwarden_adapters.embedder import Embedder

from ....clock import Clock
from ....embedding import EmbeddingFailed, Vectors
from ....ledger.memories import vectors
from ....ledger.store import Ledger
from ....policy import PolicyHook
from ....policy.cedar import MEMORY_LABELS
from ....policy.embedding import decides_sending
from ....settings import Settings
from ...content.store import ContentStore
from ...core.operation import Operation
from ..ranking.shelf import Shelf
from .indexer import Indexer
from .model import Model
from .pool import Pool
from .writing import stage_vectors

_BACKEND = "embedder"
_LIGHT_READ = 200
# These make the principal and context of `may_send`, whatever the policy reads of the memory itself.
_ASKING_LABELS = ("creator", "subject_kind", "subject_id")

log = structlog.get_logger()


class Meaning:
    def __init__(self, model: Model, indexer: Indexer, ledger: Ledger) -> None:
        self._model = model
        self._indexer = indexer
        self._ledger = ledger

    @property
    def is_in_force(self) -> bool:
        return self._model.is_in_force

    async def similarities(self, op: Operation, query_text: str, shelves: Sequence[Shelf]) -> list[Vectors]:
        """For each shelf, each memory's cosine with the query: NaN where it has no vector. See `shortfall`."""
        if not self.is_in_force:
            message = "Another gateway changed this store's embedding model, so this search went by words alone."
            raise backend_error(_BACKEND, "model_replaced", message, retryable=False)
        try:
            query = await self._model.embed_query(query_text)
        except EmbeddingFailed as error:
            message = f"The embedding model failed, so this search went by words alone: {error}."
            raise backend_error(_BACKEND, "unavailable", message, retryable=not error.blames_text) from None
        by_shelf = [await self._cosines(op, shelf, query) for shelf in shelves]
        for shelf, cosines in zip(shelves, by_shelf, strict=True):
            if (places := self._owed(op, shelf, np.isnan(cosines)).nonzero()[0]).size:
                self._indexer.want(op.tenant, shelf.partition, (shelf.memory_ids[place] for place in places[::-1]))
        return by_shelf

    def shortfall(
        self,
        op: Operation,
        shelves: Sequence[Shelf],
        similarities: Sequence[Vectors],
        findable: Callable[[Sequence[NDArray[Any]]], NDArray[Any]],
    ) -> BackendError | None:
        """For `partial_failure`, if vectors are still owed. `findable` is `Corpus.in_rows`: no other memory counts."""
        owed = [self._owed(op, shelf, np.isnan(each)) for shelf, each in zip(shelves, similarities, strict=True)]
        if not (any(each.any() for each in owed) and findable(owed).any()):
            return None
        message = "Some memories are not yet indexed by meaning, and were searched by their words alone."
        return backend_error(_BACKEND, "indexing", message, retryable=True)

    async def _cosines(self, op: Operation, shelf: Shelf, query: Vectors) -> Vectors:
        model = self._model
        if schema := self._indexer.pgvector_schema:
            shelf.attached.pop(Pool, None)
            asked = (schema, op.tenant, shelf.partition, model.key, model.form.encode(query))
            found = await self._ledger.read(lambda session: vectors.cosines(session, *asked))
            # A memory that has changed since the shelf was made is owed nothing.
            return np.array([found.get(handle, 0.0) for handle in shelf.handles], np.float32)

        async def load(ids: Sequence[str]) -> Mapping[str, Vectors | None]:
            read = partial(model.form.load, tenant=op.tenant, model=model.key, ids=ids)
            return await self._ledger.read(read, heavy=len(ids) > _LIGHT_READ)

        pool: Pool = shelf.attached.get(Pool) or shelf.attached.setdefault(Pool, Pool(query.size))
        return await pool.cosines(shelf, query, load, partial(self._owed, op, shelf))

    def _owed(self, op: Operation, shelf: Shelf, lacking: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Of the memories that lack a vector, those that policy does not keep from the model."""
        if not (self._model.is_remote and lacking.any()):
            return lacking
        groups = shelf.grouped(*dict.fromkeys([*getattr(op.policy, "labels_read", MEMORY_LABELS), *_ASKING_LABELS]))
        allowed = np.zeros(len(groups.examples), np.bool_)
        group_of = shelf.spread(groups, np.arange(allowed.size))
        for group in set(group_of[lacking].tolist()):
            allowed[group] = self._model.may_embed(op.policy, op.tenant, groups.examples[group])
        owed: NDArray[np.bool_] = lacking & allowed[group_of]
        return owed


@asynccontextmanager
async def open_meaning(
    embedder: Embedder, settings: Settings, ledger: Ledger, content: ContentStore, policy: PolicyHook, clock: Clock
) -> AsyncIterator[Meaning]:
    model = Model(embedder, settings, ledger, policy)
    indexer = Indexer(model, ledger, content, clock)
    await indexer.claim_store()
    content.stage_vectors = partial(stage_vectors, model, ledger)
    indexing = asyncio.create_task(_index(model, indexer))
    try:
        yield Meaning(model, indexer, ledger)
    finally:
        indexing.cancel()
        await asyncio.wait([indexing])
        await model.close()


async def _index(model: Model, indexer: Indexer) -> None:
    if model.is_remote and not decides_sending(model.policy):
        log.warning("the policy does not provide for embed_remotely, so no memory will be found by meaning")
    await indexer.run()
