"""The model that lets a search find by meaning."""

from typing import Self

from pydantic import AnyHttpUrl, BaseModel, Field, ValidationError, model_validator


class EmbeddingSettings(BaseModel):
    embedding_model: str | None = Field(
        default=None,
        min_length=1,
        description="Also search by meaning: an ONNX model's Hugging Face name or folder, or the endpoint's model.",
    )
    embedding_url: str | None = Field(
        default=None, repr=False, description="An OpenAI-compatible endpoint to send memories and queries to."
    )
    embedding_api_key: str | None = Field(
        default=None, repr=False, pattern="^[!-~]+$", description="The endpoint's bearer token."
    )
    embedding_min_similarity: float = Field(
        default=0.25, ge=0, lt=1, description="A memory that shares no word with the query needs this cosine."
    )
    embedding_max_chars: int = Field(
        default=2000, ge=1, le=100_000, description="How much of the start of a memory or query is embedded."
    )
    embedding_timeout_seconds: float = Field(
        default=10, gt=0, le=600, description="How long a request waits for the model before going on without it."
    )

    @model_validator(mode="after")
    def _check_embedding(self) -> Self:
        if self.embedding_url is None:
            if self.embedding_api_key:
                raise ValueError("--embedding-api-key needs --embedding-url")
            return self
        if not self.embedding_model:
            raise ValueError("--embedding-url needs --embedding-model")
        try:
            AnyHttpUrl(self.embedding_url)
        except ValidationError:
            raise ValueError("--embedding-url must be a URL such as https://api.openai.com/v1") from None
        return self
