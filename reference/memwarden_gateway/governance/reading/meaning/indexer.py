"""Background work: gives a vector to every served memory that should have one and has not."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import structlog
from cachetools import TTLCache

from memwarden import BackendError
from memwarden_adapters.sql.session import Session

from ....clock import SECOND, Clock
from ....embedding import EmbeddingFailed, Vectors
from ....embedding.batching import BATCH
from ....ids import new_key
from ....ledger.memories import catalog, vector_progress, vectors
from ....ledger.memories.catalog import Entry
from ....ledger.memories.vectors import VectorRow
from ....ledger.store import Ledger
from ....policy import PolicyHook
from ...content.store import ContentStore
from ...content.stored_form import decode
from ...content.texts import searchable_text
from .model import Model

_LOOK_EVERY_SECONDS = 1.0
_LEASE = 30 * SECOND
_ROWS_A_PAGE = 500
_MOST_WANTED = 500
_LOG_EVERY_SECONDS = 10.0
_REFUSED_FOR_SECONDS = 300
_SCOPE = "indexing"

log = structlog.get_logger()


class _Interrupted(Exception):
    """The round cannot go on. The next takes up where it stopped."""


class Indexer:
    def __init__(self, model: Model, ledger: Ledger, content: ContentStore, clock: Clock) -> None:
        self.pgvector_schema: str | None = None
        self._model = model
        self._ledger = ledger
        self._content = content
        self._clock = clock
        self._name = new_key()
        self._wanted: dict[tuple[str, str], list[str]] = {}
        self._refused: TTLCache[bytes, bool] = TTLCache(10_000, _REFUSED_FOR_SECONDS)
        self._renew_at = self._embedded = 0
        self._next_log = 0.0

    async def claim_store(self) -> None:
        """Only a start changes the store's model, so two gateways that differ do not take turns."""
        model = self._model

        def claim(session: Session) -> None:
            if not vectors.is_indexed_with(session, model.key):
                vector_progress.start_again(session)
            vectors.store_model(session, model.stored)
            # The last holder may have been killed.
            vector_progress.lead(session, self._name, self._basis(model.policy), self._clock() + _LEASE)

        await self._ledger.keep_books(claim)
        await self._look_at_store()

    def want(self, tenant: str, partition: str, ids: Iterable[str]) -> None:
        """Puts first what a search has missed."""
        self._wanted[tenant, partition] = list(islice(ids, _MOST_WANTED))

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(_LOOK_EVERY_SECONDS)
                try:
                    await self._round()
                except _Interrupted:
                    pass
                except Exception as error:
                    log.warning("indexing will try again", cause=type(error).__name__)
        finally:
            with suppress(BackendError):
                await self._ledger.keep_books(partial(vector_progress.resign, owner=self._name), scope=_SCOPE)

    def _basis(self, policy: PolicyHook) -> str:
        """What a new policy allows to be sent is found by a pass of its own."""
        return f"{self._model.key} {policy.version}" if self._model.is_remote else self._model.key

    async def _look_at_store(self) -> None:
        model = self._model
        stored = await self._ledger.read(vectors.stored_model)
        was_in_force, model.is_in_force = model.is_in_force, stored is not None and stored.key == model.key
        if was_in_force and not model.is_in_force:
            log.error("another gateway changed the store's embedding model", model=stored and stored.name)
        if model.form.is_array:
            self.pgvector_schema = await self._ledger.read(vectors.pgvector_schema)

    async def _round(self) -> None:
        await self._look_at_store()
        if not (self._model.is_in_force and await self._model.is_answering()):
            return
        await self._fill_wanted()
        basis = self._basis(self._model.policy)
        for tenant, reached in await self._ledger.read(partial(vector_progress.behind, basis=basis), heavy=True):
            await self._catch_up(tenant, basis, reached)
        if self._embedded:
            log.info("indexing has caught up", embedded=self._embedded)
            self._embedded = 0

    async def _catch_up(self, tenant: str, basis: str, reached: int) -> None:
        page_after = partial(vector_progress.changes, tenant=tenant, model=self._model.key, limit=_ROWS_A_PAGE)
        after, is_last = (reached + 1, ""), False
        while not is_last:
            await self._hold_lease(basis)
            page = await self._ledger.read(partial(page_after, after=after), heavy=True)
            lacking = [each.memory_id for each in page if each.lacks_vector]
            for start in range(0, len(lacking), BATCH):
                await self._hold_lease(basis)
                await self._fill_wanted()
                await self._fill(tenant, lacking[start : start + BATCH])
            # One change can have many pages. Only its number is kept, since an id may name a person.
            after, is_last = page[-1][:2] if page else after, len(page) < _ROWS_A_PAGE
            done = after[0] if is_last and page else after[0] - 1
            if done > reached:
                await self._advance(tenant, basis, reached, done)
                reached = done

    async def _advance(self, tenant: str, basis: str, before: int, after: int) -> None:
        def advance(session: Session) -> bool:
            is_ours = vectors.is_indexed_with(session, self._model.key)
            return is_ours and vector_progress.advance(session, tenant, basis, before, after)

        if basis != self._basis(self._model.policy) or not await self._ledger.keep_books(advance, scope=tenant):
            raise _Interrupted

    async def _hold_lease(self, basis: str) -> None:
        now = self._clock()

        def may_lead(session: Session) -> bool:
            is_ours = vectors.is_indexed_with(session, self._model.key)
            return is_ours and vector_progress.may_lead(session, self._name, now)

        def renew(session: Session) -> bool:
            if is_free := may_lead(session):
                vector_progress.lead(session, self._name, basis, now + _LEASE)
            return is_free

        if not await self._ledger.read(may_lead):
            raise _Interrupted
        if now >= self._renew_at:
            if not await self._ledger.keep_books(renew, scope=_SCOPE):
                raise _Interrupted
            self._renew_at = now + _LEASE // 10

    async def _fill_wanted(self) -> None:
        wanted, self._wanted = self._wanted, {}
        for (tenant, _), ids in wanted.items():
            for start in range(0, len(ids), BATCH):
                await self._fill(tenant, ids[start : start + BATCH])

    async def _fill(self, tenant: str, ids: Sequence[str]) -> None:
        # Endpoints fail in many ways at a text that they dislike, and one such text must not stop the rest.
        if await self._try_to_fill(tenant, ids):
            for memory_id in ids:
                alone = partial(self._try_to_fill, tenant, [memory_id])
                # Twice, since one failure may be the tail of an outage.
                if await alone() and (refused := await alone()):
                    log.warning("the embedding model refused a memory")
                    self._refused[refused[0].body_hash] = True
                    await self._keep(tenant, [memory_id], [], ())

    async def _try_to_fill(self, tenant: str, ids: Sequence[str]) -> list[Entry]:
        """Returns those that the model failed at, although it is answering."""
        entries, texts = await self._texts(tenant, ids)
        try:
            embedded = await self._model.embed(texts) if texts else ()
        except EmbeddingFailed:
            if not await self._model.probe():
                raise _Interrupted from None
            return entries
        await self._keep(tenant, ids, entries, embedded)
        return []

    async def _texts(self, tenant: str, ids: Sequence[str]) -> tuple[list[Entry], list[str]]:
        """Of those that need a vector now. The catalog is read last, so nothing is sent that has been withdrawn."""
        model, policy = self._model, self._model.policy

        def lacking(session: Session) -> list[Entry]:
            present = model.form.load(session, tenant, model.key, ids)
            served = (each for each in catalog.get_many(session, tenant, ids).values() if self._content.is_ranked(each))
            return [each for each in served if present.get(each.handle) is None]

        entries = await self._ledger.read(lacking)
        entries = [e for e in entries if e.body_hash not in self._refused and model.may_embed(policy, tenant, e)]
        if not (bodies := await self._content.load_as(str, entries)):
            return [], []
        texts = await asyncio.to_thread(lambda: {name: _text_of(body) for name, body in bodies.items()})
        readable = [each for each in entries if each.memory_id in texts]
        entries = await self._ledger.read(partial(_still_served, tenant=tenant, entries=readable))
        return entries, [texts[each.memory_id] for each in entries]

    async def _keep(self, tenant: str, ids: Sequence[str], entries: list[Entry], embedded: Iterable[Vectors]) -> None:
        model = self._model
        rows = {
            entry: VectorRow(tenant, entry.memory_id, model.key, entry.body_hash, model.form.encode(vector))
            for entry, vector in zip(entries, embedded, strict=True)
        }

        def keep(session: Session) -> bool:
            if is_ours := vectors.is_indexed_with(session, model.key):
                vectors.drop_those_of_other_models(session, tenant, model.key, ids)
                # A purge may have come while the model was at work.
                vectors.put(session, [rows[entry] for entry in _still_served(session, tenant, entries)])
            return is_ours

        if not await self._ledger.keep_books(keep, scope=tenant):
            raise _Interrupted
        self._embedded += len(rows)
        if rows and time.monotonic() >= self._next_log:
            self._next_log = time.monotonic() + _LOG_EVERY_SECONDS
            log.info("indexing by meaning", model=model.stored.name, embedded=self._embedded)


def _still_served(session: Session, tenant: str, entries: list[Entry]) -> list[Entry]:
    current = catalog.get_many(session, tenant, (each.memory_id for each in entries))
    versions = {(each.memory_id, each.backend, each.body_hash) for each in current.values()}
    return [each for each in entries if (each.memory_id, each.backend, each.body_hash) in versions]


def _text_of(body: str) -> str:
    return searchable_text(decode(body).content)
