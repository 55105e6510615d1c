"""The ranking formula."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser, Clause
from memwarden_adapters.text.ranking import K1, B

from .corpus import Corpus

_CLAUSES_AT_ONCE = 16


class Query(NamedTuple):
    text: str
    clauses: Sequence[Clause]
    analyser: Analyser
    least_similarity: float


class Scores(NamedTuple):
    total: NDArray[Any]
    """From 0, which is no result, to 1."""

    def parts(self, rows: Sequence[int]) -> list[dict[str, float]]:
        """Named shares of each row's total."""
        return [{"words": total} for total in self.total.take(rows).tolist()]


def score(corpus: Corpus, query: Query, similarity: NDArray[np.float32] | None) -> Scores:
    total, most = np.zeros(corpus.size), 0.0
    for start in range(0, len(query.clauses), _CLAUSES_AT_ONCE):
        counts = corpus.counts(query.clauses[start : start + _CLAUSES_AT_ONCE])
        holders = np.count_nonzero(counts, axis=1)
        weights = np.log1p((corpus.size - holders + 0.5) / (holders + 0.5))
        total += weights @ (counts / (counts + corpus.derived(_half_saturation)))
        most += weights.sum()
    total /= most or 1
    if similarity is not None:
        total = (total + np.where(similarity >= query.least_similarity, similarity, 0)) / 2
    return Scores(total)


def _half_saturation(corpus: Corpus) -> NDArray[Any]:
    return K1 * (1 - B + B * corpus.lengths * corpus.size / max(int(corpus.lengths.sum()), 1))
