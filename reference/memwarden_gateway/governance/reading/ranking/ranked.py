"""Ranks the memories that one search may find."""

import asyncio
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memwarden import BackendError
from memwarden_adapters.calling import backend_error

from ....ledger.memories.catalog import Entry
from ....ledger.memories.shelved import Stamp
from ...core.operation import Operation
from ...core.pacing import next_stage
from ..criteria import Criteria
from .corpus import Corpus, Layout, passes_for
from .scoring import Query, Scores, score
from .shelf import Shelf
from .visible import Sight, passing_filters

# Above this many tokens times passes over them, scoring leaves the event loop.
_LIGHT_SCORING = 2_000_000


class Scored(NamedTuple):
    entry: Entry
    score: float
    parts: dict[str, float]
    tokens: bytes | None
    """Those of its text, if they are known."""


class Ranking:
    def __init__(self) -> None:
        self.unread: list[str] = []
        """The ids of memories that could not be read, and so may or may not match."""
        self.failure: BackendError | None = None
        """Why meaning was left out, wholly or in part."""
        self.used_meaning = False
        self.stamps: dict[str, Stamp] = {}
        self._scored: tuple[Corpus, Scores, NDArray[np.float64]] | None = None

    @classmethod
    async def of(cls, op: Operation, criteria: Criteria, partitions: Sequence[str]) -> Self:
        ranking, services = cls(), op.services
        try:
            shelves = await services.shelves.current(op.tenant, partitions, criteria.deadline_seconds)
        except TimeoutError:
            message = "The memories are still being loaded for searching. Try again."
            raise backend_error(services.router.serving, "timeout", message, retryable=True) from None
        ranking.stamps = {shelf.partition: shelf.stamp for shelf in shelves}
        ranking.unread = [row.memory_id for shelf in shelves for row in shelf.unread]
        if not (shelves and (corpus := _corpus(op, criteria, shelves)).size):
            return ranking
        similarity = await ranking._similarity(op, criteria, shelves, corpus) if services.meaning else None
        least_similarity = services.settings.embedding_min_similarity if services.meaning else 1.0
        query = Query(criteria.text, criteria.clauses, services.shelves.analyser, least_similarity)
        await next_stage()
        is_light = sum(shelf.tokens.size + 200 for shelf in shelves) * passes_for(query.clauses) <= _LIGHT_SCORING
        scores = (
            score(corpus, query, similarity) if is_light else await asyncio.to_thread(score, corpus, query, similarity)
        )
        await next_stage()
        total, passing = scores.total, [passing_filters(criteria, shelf) for shelf in shelves]
        if any(mask is not None for mask in passing):
            masks = zip(shelves, passing, strict=True)
            total = total * corpus.in_rows([np.ones(s.size, np.bool_) if mask is None else mask for s, mask in masks])
        ranking._scored = corpus, scores, total
        return ranking

    def best(self, limit: int) -> list[Scored]:
        if self._scored is None:
            return []
        corpus, scores, total = self._scored
        if not (rows := corpus.best(total, limit)):
            return []
        found = zip(corpus.locate(rows), total.take(rows).tolist(), scores.parts(rows), strict=True)
        return [Scored(shelf.entry(at), value, parts, shelf.tokens_of(at)) for (shelf, at), value, parts in found]

    @cached_property
    def score_by_id(self) -> dict[str, float]:
        if self._scored is None:
            return {}
        corpus, _, total = self._scored
        rows = total.nonzero()[0].tolist()
        ids = (shelf.memory_ids[place] for shelf, place in corpus.locate(rows)) if rows else ()
        return dict(zip(ids, total[total != 0].tolist(), strict=True))

    async def _similarity(
        self, op: Operation, criteria: Criteria, shelves: Sequence[Shelf], corpus: Corpus
    ) -> NDArray[np.float32] | None:
        assert op.services.meaning is not None
        try:
            async with asyncio.timeout(criteria.deadline_seconds):
                by_shelf = await op.services.meaning.similarities(op, criteria.text, shelves)
        except TimeoutError:
            message = "The embedding model did not answer in time, so this search went by words alone."
            self.failure = backend_error("embedder", "timeout", message, retryable=True)
            return None
        except BackendError as error:
            self.failure = error
            return None
        finally:
            op.services.shelves.reweigh(shelves)
        self.used_meaning = True
        self.failure = op.services.meaning.shortfall(op, shelves, by_shelf, corpus.in_rows)
        return corpus.in_rows(by_shelf)


def _corpus(op: Operation, criteria: Criteria, shelves: Sequence[Shelf]) -> Corpus:
    cache = op.services.shelves.cache
    sights = [Sight.of(op, criteria, shelf) for shelf in shelves]
    key = (*(shelf.partition for shelf in shelves), *sights)
    layout: Layout | None = cache.get(key)
    if layout is None or layout.serials != [shelf.serial for shelf in shelves]:
        verdicts = [sight.verdict_by_memory(shelf, op.now) for shelf, sight in zip(shelves, sights, strict=True)]
        layout = cache[key] = Layout(shelves, np.concatenate(verdicts))
    return Corpus(shelves, layout)
