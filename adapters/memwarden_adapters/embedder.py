"""What an embedder is, and how it fails. No message quotes a text or a key."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors: TypeAlias = NDArray[np.float32]

PROBE = "Is the model answering?"


class ModelIdentity(NamedTuple):
    name: str
    digest: str
    """Of all that decides a text's vector: the model's files, or the endpoint and the model's name."""
    dimensions: int


class Embedder(Protocol):
    @property
    def identity(self) -> ModelIdentity: ...

    @property
    def is_remote(self) -> bool:
        """Whether texts leave this process."""

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each of one or more texts. Raises EmbeddingFailed."""


class ModelUnavailable(Exception):
    """The model cannot be opened. The message is one line, for a person."""


class EmbeddingFailed(Exception):
    def __init__(self, message: str, *, blames_text: bool = False, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.blames_text = blames_text
        """Other texts may well succeed."""
        self.retry_after = retry_after


def unit_rows(rows: ArrayLike) -> Vectors:
    with np.errstate(all="ignore"):
        matrix = np.asarray(rows, np.float64)
        unit: Vectors = (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float32)
    if not (np.isfinite(unit).all() and unit.any(axis=1).all()):
        raise EmbeddingFailed("it gave a vector that is zero or not finite", blames_text=True)
    return unit
