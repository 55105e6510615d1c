"""How alike memories are, and the words that tell a group of them from the rest."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser

from ..overview.survey import Sighting

Matrix: TypeAlias = NDArray[np.float32]
Words: TypeAlias = dict[str, str]
"""A memory's terms, each with the word that it was written as."""

_CHARS_READ = 600
_LABEL_WORDS = 3
_LONGEST_LABEL_WORD = 24
_NEIGHBOURS = 12
_LEAST_ALIKE = 0.1


def words_of(sighting: Sighting, analyser: Analyser) -> Words:
    """Without its subject's name, or the map would be one of people and not of meaning."""
    name = analyser.analyse(sighting.entry.subject_id).counts
    clauses = analyser.parse_query((sighting.text or "")[:_CHARS_READ])
    words = {" ".join(clause.terms): clause.word for clause in clauses if clause.terms}
    return {term: word for term, word in words.items() if term not in name and not term.isdigit()}


def likeness(words: Sequence[Words], vectors: Mapping[int, Matrix]) -> Matrix:
    """The cosine of each pair: of their vectors where both have one, and otherwise of their weighted terms."""
    count = len(words)
    holders: dict[str, list[int]] = {}
    for place, held in enumerate(words):
        for term in held:
            holders.setdefault(term, []).append(place)
    alike = np.zeros((count, count), np.float32)
    for places in holders.values():
        if 1 < len(places) < count:
            # Less than the usual square, which lets a rare word outweigh the common one that names the topic.
            alike[np.ix_(places, places)] += math.log(count / len(places)) ** 1.5
    lengths = np.sqrt(np.maximum(alike.diagonal(), 1e-9))
    alike /= lengths
    alike /= lengths[:, None]
    if vectors:
        # Most models put all texts in one narrow cone, which centring opens.
        centred = np.array(list(vectors.values()), np.float32)
        centred -= centred.mean(axis=0)
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
        alike[np.ix_(list(vectors), list(vectors))] = centred @ centred.T
    np.fill_diagonal(alike, 0)
    alike[alike < _LEAST_ALIKE] = 0
    return alike


def nearest(alike: Matrix, most: int = _NEIGHBOURS) -> Matrix:
    """Keeps a pair if either is among the other's nearest."""
    if len(alike) <= most:
        return alike
    is_near = np.zeros(alike.shape, np.bool_)
    np.put_along_axis(is_near, np.argpartition(-alike, most, axis=1)[:, :most], True, axis=1)
    return alike * (is_near | is_near.T)


def telling_words(group: Iterable[Words], everywhere: Counter[str]) -> list[str]:
    """Those that are common in the group and rare outside it."""
    spellings = Counter(pair for words in group for pair in words.items() if len(pair[1]) <= _LONGEST_LABEL_WORD)
    counts: Counter[str] = Counter()
    spelled: Words = {}
    for (term, word), times in spellings.most_common():
        counts[term] += times
        spelled.setdefault(term, word)
    ranked = sorted(counts, key=lambda term: (-(counts[term] ** 2.5) / everywhere[term], term))
    return [spelled[term] for term in ranked[:_LABEL_WORDS]]
