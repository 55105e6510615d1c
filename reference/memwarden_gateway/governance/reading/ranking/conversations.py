"""How the turns of a corpus stand to one another. It is worked out once, and serves every query."""

import numpy as np
from numpy.typing import NDArray

from .corpus import Corpus
from .traits import NO_SPEAKER

Floats = NDArray[np.float32]

REACH = 2
# The share of a turn's words that counts for the turn one or two places after it, and before it.
_LENT_FORWARD = (0.3, 0.25)
_LENT_BACK = (0.2, 0.15)
_LENT_TO_ANSWER = 0.6
# "Ana: Bye" is close to every query that names Ana, so a turn's cosine counts in full only from this many terms.
_SUBSTANTIAL = 5

# What is left of a turn's evidence when it seems not to be what the query is after.
_ENDS_ASKING = 0.85
_OTHER_SPEAKER = 0.65
_TELLS_NO_TIME = 0.65


class Conversations:
    def __init__(self, corpus: Corpus) -> None:
        self.threads, traits = corpus.threads, corpus.traits
        self.starts = np.flatnonzero(np.diff(self.threads, prepend=-1))
        turns = np.diff(self.starts, append=corpus.size)
        self.exist = len(turns) < corpus.size
        """False where every memory stands alone. Nothing further is set then."""
        if not self.exist:
            return
        self.is_turn = is_turn = (turns > 1)[self.threads]
        self.bulk: Floats = np.where(turns > 1, (1 + turns / turns[turns > 1].mean()) / 2, 1).astype(np.float32)
        """For each thread, how many uses of a word count as much as one does in a single memory."""

        self._shares: list[tuple[int, Floats, Floats]] = []
        for distance, forward, back in zip(range(1, REACH + 1), _LENT_FORWARD, _LENT_BACK, strict=True):
            together = (self.threads[distance:] == self.threads[:-distance]).astype(np.float32)
            lent = np.where(traits["asks"][:-1], _LENT_TO_ANSWER, forward) if distance == 1 else forward
            self._shares.append((distance, (together * lent).astype(np.float32), together * np.float32(back)))
        self.window_sizes = self.spread(np.ones(corpus.size, np.float32))
        self.substance = np.where(is_turn, np.minimum(corpus.lengths / _SUBSTANTIAL, 1), 1).astype(np.float32)

        self._fit = np.where(is_turn & traits["ends_asking"], _ENDS_ASKING, 1).astype(np.float32)
        self._fit_for_when = np.where(is_turn & ~traits["tells_time"], self._fit * _TELLS_NO_TIME, self._fit)
        self._labels = np.where(is_turn, traits["speaker"], NO_SPEAKER)
        self.speakers = frozenset(np.unique(self._labels).tolist()) - {NO_SPEAKER}

    def spread(self, values: Floats) -> Floats:
        """Adds to each turn's value its share of its neighbours'. The last axis is the corpus's rows."""
        spread = values.copy()
        for distance, forward, back in self._shares:
            spread[..., distance:] += values[..., :-distance] * forward
            spread[..., :-distance] += values[..., distance:] * back
        return spread

    def fit(self, speakers: frozenset[int], *, asks_when: bool) -> Floats:
        """A factor for each row, which is 1 for all but turns. `speakers` are those whom the query names."""
        fit = self._fit_for_when if asks_when else self._fit
        if not speakers:
            return fit
        is_other = self._labels != NO_SPEAKER
        for speaker in speakers:
            is_other &= self._labels != speaker
        return np.where(is_other, fit * _OTHER_SPEAKER, fit)
