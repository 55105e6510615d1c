"""What ranking wants to know of a memory's text, besides its terms."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memwarden_adapters.text.analysis import Analyser


def traits_of(texts: Sequence[str], analyser: Analyser) -> NDArray[np.bool_]:
    """Whether each text asks something."""
    return np.array(["?" in text for text in texts], np.bool_)
