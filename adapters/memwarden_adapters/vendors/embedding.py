"""The gateway's model, as an adapter calls it."""

from collections.abc import Sequence

from ..embedder import Embedder, EmbeddingFailed, Vectors
from .failures import failure


async def embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    try:
        return await embedder.embed(texts)
    except EmbeddingFailed as error:
        message = f"The embedding model failed: {error}."
        raise failure("embedding_failed", message, retryable=not error.blames_text) from None
