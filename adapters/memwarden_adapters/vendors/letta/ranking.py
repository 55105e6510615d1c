"""Letta picks each archive's nearest passages but scores them all 0, so the local model scores them."""

from collections.abc import Sequence

from cachetools import LRUCache

from memwarden import BackendError

from ...embedder import Embedder, Vectors
from ...interface import Hit, SearchRequest
from ..embedding import embed
from ..fan_out import fan_out
from .api import AT_ONCE, MOST_RESULTS, Api, Archive
from .listing import page
from .passages import MOST_TEXT, Passage

_VECTORS_CACHED = 20_000
_TEXTS_A_CALL = 32
_MOST_UNEMBEDDED = 1000


class Ranker:
    def __init__(self, api: Api, embedder: Embedder, floor: float) -> None:
        self._api = api
        self._embedder = embedder
        self._floor = floor
        self._vectors = LRUCache[str, tuple[int, Vectors]](_VECTORS_CACHED)

    async def search(self, archives: Sequence[Archive], request: SearchRequest) -> list[Hit]:
        if not (archives and request.query.strip()):
            return []
        if len(request.query) > MOST_TEXT:
            request.failures.append(_cut_short(f"Letta was given only the query's first {MOST_TEXT} characters."))
        (query,) = await embed(self._embedder, [request.query[:MOST_TEXT]])
        found = await fan_out(lambda archive: self._search_one(archive, query, request), archives, AT_ONCE)
        hits = {hit.handle: hit for own, _ in found for hit in own}
        best = sorted(hits.values(), key=lambda hit: -hit.score)[: request.limit]
        request.failures.extend(_cut_short(why) for why in sorted({why for _, why in found if why}))
        return best

    def forget(self, passage: Passage) -> None:
        self._vectors.pop(passage.id, None)

    async def _search_one(self, archive: Archive, query: Vectors, request: SearchRequest) -> tuple[list[Hit], str]:
        """The hits, and why there may be others."""
        depth, why = min(request.limit + len(request.hidden), MOST_RESULTS), ""
        if archive.embedding_config:
            passages = await self._api.nearest(archive.id, request.query[:MOST_TEXT], depth)
        else:
            # Letta would look for the whole query as a substring.
            passages, following = await page(self._api, archive.id, None)
            while following is not None and len(passages) < _MOST_UNEMBEDDED:
                more, following = await page(self._api, archive.id, following)
                passages += more
            if following is not None:
                why = f"Only about {_MOST_UNEMBEDDED} passages are searched in a Letta archive with no embedding model."
        scores = await self._scores(passages, query)
        hits = [
            Hit(handle=handle, memory_id=passage.memory_id, score=score)
            for passage, score in zip(passages, scores, strict=True)
            if score >= self._floor and passage.text.strip() and (handle := str(passage.handle)) not in request.hidden
            if (passage.is_foreign and archive.id in request.adopted_places)
            or any(map(passage.is_in, request.partitions))
        ]
        is_capped = archive.embedding_config and len(passages) == MOST_RESULTS and scores[-1] >= self._floor
        if is_capped and len(hits) < request.limit:
            why = f"Letta gives at most {MOST_RESULTS} results for an archive."
        return hits, why

    async def _scores(self, passages: Sequence[Passage], query: Vectors) -> list[float]:
        vectors: dict[str, Vectors] = {}
        for passage in passages:
            # An agent can edit a passage of its own.
            if (cached := self._vectors.get(passage.id)) and cached[0] == hash(passage.text):
                vectors[passage.id] = cached[1]
        new = [passage for passage in passages if passage.id not in vectors]
        for start in range(0, len(new), _TEXTS_A_CALL):
            batch = new[start : start + _TEXTS_A_CALL]
            for passage, row in zip(
                batch, await embed(self._embedder, [each.text[:MOST_TEXT] for each in batch]), strict=True
            ):
                vectors[passage.id] = row.copy()
                self._vectors[passage.id] = hash(passage.text), vectors[passage.id]
        return [float(vectors[passage.id] @ query) for passage in passages]


def _cut_short(message: str) -> BackendError:
    return BackendError(message, {"reason": "over_limit", "retryable": False})
