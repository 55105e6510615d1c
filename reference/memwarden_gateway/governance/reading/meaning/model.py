"""The embedder as the gateway uses it. Queries, writes and the indexer have lanes of their own."""

import asyncio
import time
from collections.abc import Sequence

import structlog

from memwarden_adapters.embedder import PROBE

from ....embedding import Embedder, EmbeddingFailed, Vectors
from ....embedding.batching import Batcher
from ....ledger.memories.vectors import StoredModel, VectorForm
from ....ledger.store import Ledger
from ....policy import MemoryFacts, PolicyHook
from ....policy.hook import in_force
from ....settings import Settings
from .sending import may_send

_LANES = 2

log = structlog.get_logger()


class Model:
    def __init__(self, embedder: Embedder, settings: Settings, ledger: Ledger, policy: PolicyHook) -> None:
        self.stored = StoredModel(*embedder.identity)
        self.key = self.stored.key
        self.is_remote = embedder.is_remote
        self.form = VectorForm(ledger.database)
        self.timeout_seconds = settings.embedding_timeout_seconds
        self.is_in_force = True
        """False while the store is indexed with the model of a gateway that started later."""
        self._embedder = embedder
        self._policy = policy
        self._most_chars = settings.embedding_max_chars
        self._queries, self._writes = Batcher(self.embed, _LANES), Batcher(self.embed, _LANES)
        self._outage: str | None = None
        self._rest_until = 0.0

    @property
    def policy(self) -> PolicyHook:
        return in_force(self._policy)

    def may_embed(self, policy: PolicyHook, tenant: str, memory: MemoryFacts) -> bool:
        return not self.is_remote or may_send(policy, tenant, memory)

    async def embed_query(self, text: str) -> Vectors:
        vector: Vectors = (await self._for_request(self._queries, [text]))[0]
        return vector

    async def embed_written(self, texts: Sequence[str]) -> Vectors:
        return await self._for_request(self._writes, texts)

    async def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            # Endpoints refuse an empty text.
            vectors = await self._embedder.embed([text.strip()[: self._most_chars] or "." for text in texts])
        except EmbeddingFailed as error:
            if not error.blames_text:
                self._note_outage(error)
            raise
        return vectors

    async def is_answering(self) -> bool:
        """Ends an outage if it can. Until then no request waits for the model."""
        return self._outage is None or await self.probe()

    async def probe(self) -> bool:
        if time.monotonic() < self._rest_until:
            return False
        try:
            await self._embedder.embed([PROBE])
        except EmbeddingFailed as error:
            self._note_outage(error)
            return False
        if self._outage:
            log.info("the embedding model is answering again")
        self._outage = None
        return True

    async def close(self) -> None:
        await self._queries.close()
        await self._writes.close()

    async def _for_request(self, batcher: Batcher, texts: Sequence[str]) -> Vectors:
        if self._outage:
            raise EmbeddingFailed(self._outage)
        try:
            async with asyncio.timeout(self.timeout_seconds):
                return await batcher.embed(texts)
        except TimeoutError:
            raise EmbeddingFailed(f"it did not answer within {self.timeout_seconds:g} seconds") from None

    def _note_outage(self, error: EmbeddingFailed) -> None:
        if self._outage is None:
            log.warning("the embedding model failed, so searches go by words until it answers", cause=str(error))
        self._outage, self._rest_until = str(error), time.monotonic() + error.retry_after
