"""The backend's table in the settings file."""

from functools import partial
from typing import Annotated, Self

from letta_client.types import EmbeddingConfigParam
from pydantic import AnyHttpUrl, BaseModel, Field, model_validator

from ..keys import ApiKey, key_in_environment

_Name = Annotated[str, Field(min_length=1)]
_ambient_key = partial(key_in_environment, "MGP_LETTA_API_KEY", "LETTA_API_KEY")


class LettaOptions(BaseModel):
    url: AnyHttpUrl
    api_key: ApiKey | None = Field(default_factory=_ambient_key, validate_default=True)
    embedding: _Name | None = None
    embedding_endpoint: AnyHttpUrl | None = None
    embedding_model: _Name | None = None
    embedding_dim: Annotated[int, Field(ge=1, le=4096)] | None = None
    min_similarity: Annotated[float, Field(ge=-1, le=1)] = 0.25

    @model_validator(mode="after")
    def _names_one_model(self) -> Self:
        parts = (self.embedding_endpoint, self.embedding_model, self.embedding_dim)
        if any(parts) and (self.embedding or not all(parts)):
            raise ValueError("Give Letta either embedding, or embedding_endpoint, embedding_model and embedding_dim.")
        return self

    @property
    def letta_embeds(self) -> bool:
        return bool(self.embedding or self.embedding_endpoint)

    def embedding_config(self) -> EmbeddingConfigParam | None:
        if not (self.embedding_endpoint and self.embedding_model and self.embedding_dim):
            return None
        return {
            "embedding_endpoint_type": "openai",
            "embedding_endpoint": str(self.embedding_endpoint),
            "embedding_model": self.embedding_model,
            "embedding_dim": self.embedding_dim,
        }
