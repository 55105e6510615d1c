"""How the gateway ranks."""

from pydantic import BaseModel, Field

from .kinds import Choice, Size


class RecallSettings(BaseModel):
    language: Choice[str] = Field(default="english", description="The language whose words are stemmed.")
    search_cache_mb: Size = Field(default=160, description="Memory, per process, for recently searched partitions.")
