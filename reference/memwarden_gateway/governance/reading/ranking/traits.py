"""What ranking wants to know of a memory's text, besides its terms."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser

from .english import tells_time

NO_SPEAKER = 0

_TRAITS = np.dtype([("speaker", np.int64), ("asks", np.bool_), ("ends_asking", np.bool_), ("tells_time", np.bool_)])
_LABEL = re.compile(r"([^\n:：]{1,40})(?::\s|：)").match
_MOST_WORDS_IN_A_NAME = 3
_QUESTION_MARKS = ("?", "？", "؟")


def traits_of(texts: Sequence[str], analyser: Analyser) -> NDArray[np.void]:
    """`speaker` is the first token of a leading "Name:"."""

    @cache
    def speaker(label: str) -> int:
        clauses = analyser.parse_query(label) if len(label.split()) <= _MOST_WORDS_IN_A_NAME else []
        return clauses[0].tokens[0] if clauses else NO_SPEAKER

    return np.array(
        [
            (
                speaker(label[1]) if (label := _LABEL(text)) else NO_SPEAKER,
                "?" in text or "？" in text or "؟" in text,
                text.endswith(_QUESTION_MARKS),
                tells_time(text),
            )
            for text in texts
        ],
        _TRAITS,
    )
