"""BM25 over the partitions of one search. Nothing outside them, and nothing hidden, affects a score."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Protocol, TypeAlias

from .analysis import Clause

K1 = 1.2
B = 0.75

# A document's number, how often it holds the term, and its length. Later documents have higher numbers.
Posting: TypeAlias = tuple[int, int, int]


class Corpus(Protocol):
    """The visible documents of the partitions being searched."""

    @property
    def size(self) -> int: ...

    @property
    def total_length(self) -> int: ...

    def postings(self, term: str) -> Sequence[Posting]: ...

    def sequences(self, documents: Collection[int] | None) -> Iterable[tuple[int, str, int]]:
        """The number, term sequence and length of the given documents, or of all."""


def rank(corpus: Corpus, clauses: Sequence[Clause], limit: int) -> list[tuple[int, float]]:
    """Returns document numbers and scores, best first, and newest first among equals."""
    size = corpus.size
    if size <= 0:
        return []
    base, per_term = K1 * (1 - B), K1 * B * size / max(corpus.total_length, 1)
    scores: dict[int, float] = {}
    for postings in _postings_by_clause(corpus, clauses):
        weight = (K1 + 1) * math.log(1 + (size - len(postings) + 0.5) / (len(postings) + 0.5))
        gains = {document: weight * count / (count + base + per_term * length) for document, count, length in postings}
        for document in gains.keys() & scores.keys():
            gains[document] += scores[document]
        scores.update(gains)
    # Sorting bare numbers is so much quicker than sorting pairs that it pays to find the cut-off first.
    lowest = sorted(scores.values())[-limit] if len(scores) > limit else 0.0
    best = sorted([(score, document) for document, score in scores.items() if score >= lowest], reverse=True)
    return [(document, score) for score, document in best[:limit]]


def _postings_by_clause(corpus: Corpus, clauses: Sequence[Clause]) -> Iterable[Sequence[Posting]]:
    # Stop words are not indexed, so a phrase of them alone is found by reading the partition, once.
    everything = list(corpus.sequences(None)) if any(not clause.terms for clause in clauses) else []
    for clause in clauses:
        if clause.phrase is None:
            yield corpus.postings(clause.terms[0])
            continue
        candidates = corpus.sequences(_holding_all(corpus, clause.terms)) if clause.terms else everything
        yield [
            (document, count, length)
            for document, sequence, length in candidates
            if (count := sequence.count(clause.phrase))
        ]


def _holding_all(corpus: Corpus, terms: Sequence[str]) -> set[int]:
    return set.intersection(*({posting[0] for posting in corpus.postings(term)} for term in set(terms)))
