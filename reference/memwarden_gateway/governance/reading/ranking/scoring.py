"""The ranking formula, which spec/search.md states. It weighs the evidence for each memory, then maps that to 0..1."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser, Clause

from . import english
from .conversations import REACH, Conversations, Floats
from .corpus import Corpus
from .dates import Date, dates_in, nearness

# BM25's b. Its k1 is 1 here. Memories are short, and a longer one usually says more, so length costs little.
_LENGTH_COST = 0.3
_OTHER_FORM = 0.5
_THREAD = 0.25
# Below 0.5, which is what one use of a word brings: text that holds a date beats having been written then.
_DATE = 0.45
_DATE_BOOST = 0.5
_MEANING = 0.45
# A cosine at the floor is worth this much of an exact match.
_MEANING_AT_FLOOR = 0.2
# Holding each of the query's words once is evidence of 0.5, and scores 78%.
_STEEPNESS = 3.0
_LEAD = 1.01

_CELLS_AT_ONCE = 250_000
_MICROSECONDS_A_DAY = 86_400_000_000


class Query(NamedTuple):
    text: str
    clauses: Sequence[Clause]
    analyser: Analyser
    least_similarity: float


class Scores(NamedTuple):
    total: NDArray[Any]
    """From 0, which is no result, to 1."""
    evidence: dict[str, Floats]
    """By kind. A row's total is split in proportion to it."""

    def parts(self, rows: Sequence[int]) -> list[dict[str, float]]:
        """Named shares of each row's total. Those of nothing are left out."""
        index, parts = np.array(rows, np.intp), []
        columns = [each[index].tolist() for each in self.evidence.values()]
        for total, values in zip(self.total[index].tolist(), zip(*columns, strict=True), strict=True):
            scale = total and total / sum(values)
            parts.append({name: value * scale for name, value in zip(self.evidence, values, strict=True) if value})
        return parts


class _Words(NamedTuple):
    """How much of the query's weight each row holds."""

    own: Floats
    near: Floats
    """With its neighbours."""
    whole: Floats
    """For each thread."""
    weight: float
    key_word: Floats | None
    """The counts of a word that outweighs all others that were found, speakers' names apart."""


def score(corpus: Corpus, query: Query, similarity: Floats | None) -> Scores:
    conversations, is_english = corpus.derived(Conversations), english.is_english(query.analyser)
    words = _words(corpus, query, conversations)
    own = total = words.own / words.weight
    evidence = {"words": own}
    if conversations.exist:
        # A thread lifts the turns near a match, and makes no result of the others.
        total = (words.near * (1 - _THREAD) + (words.whole * _THREAD)[corpus.threads] * (words.near > 0)) / words.weight
        context = np.where(conversations.is_turn, np.maximum(total - own, 0), 0)
        evidence = {"words": total - context, "context": context}
    if similarity is not None:
        evidence["meaning"] = _meaning(similarity, query.least_similarity, total > 0, conversations)
        total = total + evidence["meaning"]
    if dates := dates_in(query.text, is_english=is_english):
        evidence["date"] = _timeliness(corpus, dates, total, words.weight)
        total = total + evidence["date"]
    if conversations.exist:
        named = conversations.speakers.intersection(clause.tokens[0] for clause in query.clauses)
        total = total * conversations.fit(named, asks_when=is_english and english.asks_when(query.text))
        if words.key_word is not None:
            _put_lender_first(total, words.key_word, corpus.threads)
    return Scores(-np.expm1(np.multiply(total, -_STEEPNESS, dtype=np.float64)), evidence)


def _words(corpus: Corpus, query: Query, conversations: Conversations) -> _Words:
    own, near = np.zeros((2, corpus.size), np.float32)
    whole = np.zeros(len(conversations.starts), np.float32)
    weight = weight_found = heaviest = 0.0
    rarest = None
    for clauses, counts in _blocks(corpus, query):
        holders = (counts > 0).sum(axis=1).tolist()
        rarities = [_rarity(count, corpus.size) for count in holders]
        weight += sum(rarities)
        if not any(holders):
            continue
        weights = np.array(rarities, np.float32)
        counts *= corpus.derived(_worth_of_a_use)
        own += _saturated(weights, counts, 1)
        if not conversations.exist:
            continue
        # Counts are pooled before they saturate, so that covering several words beats repeating one.
        near += _saturated(weights, conversations.spread(counts), 1)
        whole += _saturated(weights, np.add.reduceat(counts, conversations.starts, axis=1), conversations.bulk)
        for line, (clause, count, rarity) in enumerate(zip(clauses, holders, rarities, strict=True)):
            if count and clause.tokens[0] not in conversations.speakers:
                weight_found += rarity
                if rarity > heaviest:
                    heaviest, rarest = rarity, counts[line]
    return _Words(own, near, whole, weight or 1, rarest if 2 * heaviest > weight_found else None)


def _blocks(corpus: Corpus, query: Query) -> Iterator[tuple[Sequence[Clause], Floats]]:
    """The clauses and their counts, so few at a time that a long query takes no more memory than a short one."""
    forms, step = english.other_forms(query.analyser), max(_CELLS_AT_ONCE // corpus.size, 1)
    for start in range(0, len(query.clauses), step):
        clauses = query.clauses[start : start + step]
        others = [(line, other) for line, clause in enumerate(clauses) for other in forms.get(clause.tokens, ())]
        counts = corpus.counts([*clauses, *(other for _, other in others)])
        for source, (line, _) in enumerate(others, len(clauses)):
            counts[line] += counts[source] * _OTHER_FORM
        yield clauses, counts[: len(clauses)]


def _saturated(weights: Floats, counts: Floats, half_at: Floats | int) -> Floats:
    # Not a matrix product, whose rounding depends on a row's place and so would part equal memories.
    weighed: Floats = np.einsum("c,cr->r", weights, counts / (counts + half_at))
    return weighed


def _rarity(holders: int, size: int) -> float:
    return math.log1p((size - holders + 0.5) / (holders + 0.5))


def _worth_of_a_use(corpus: Corpus) -> Floats:
    relative_lengths = corpus.lengths * (corpus.size / max(int(corpus.lengths.sum()), 1))
    return np.asarray(1 / (1 - _LENGTH_COST + _LENGTH_COST * relative_lengths), np.float32)


def _meaning(similarity: Floats, floor: float, has_words: NDArray[np.bool_], conversations: Conversations) -> Floats:
    """Measured from the floor, since each model has its own range of cosines."""
    slope = (1 - _MEANING_AT_FLOOR) / max(1 - floor, 0.01)
    # fmax makes 0 of NaN.
    closeness = np.fmax((similarity - floor) * (slope * _MEANING) + _MEANING_AT_FLOOR * _MEANING, 0)
    is_close = similarity >= floor
    if conversations.exist:
        closeness, near_close = conversations.spread(np.array([closeness * conversations.substance, is_close]))
        closeness, is_close = closeness / conversations.window_sizes, near_close > 0
    meaning: Floats = closeness * (has_words | is_close)
    return meaning


def _timeliness(corpus: Corpus, dates: Sequence[Date], evidence: Floats, query_weight: float) -> Floats:
    """A date counts as a word that the memories made then hold, and strengthens their other evidence."""
    near = nearness(dates, *corpus.derived(_days_and_years))
    as_word = _DATE * _rarity(int(np.count_nonzero(near)), corpus.size) / query_weight
    return near * (evidence * _DATE_BOOST + as_word)


def _days_and_years(corpus: Corpus) -> tuple[NDArray[np.int32], list[int]]:
    days = corpus.created_at // _MICROSECONDS_A_DAY
    years = np.unique(np.unique(days).astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64)) + 1970
    # A memory of early January may tell of December.
    return days.astype(np.int32), np.union1d(years, years - 1).tolist()


def _put_lender_first(total: Floats, key_word: Floats, threads: NDArray[Any]) -> None:
    """The best turn must not be one that only borrowed the key word from its neighbour."""
    best = int(total.argmax())
    if key_word[best]:
        return
    window = range(max(best - REACH, 0), min(best + REACH + 1, len(total)))
    if lenders := [row for row in window if key_word[row] and threads[row] == threads[best]]:
        total[max(lenders, key=total.item)] = total[best] * _LEAD
