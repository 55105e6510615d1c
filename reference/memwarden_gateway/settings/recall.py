"""How the gateway ranks."""

import Stemmer
from pydantic import BaseModel, Field, field_validator
from pydantic_core import PydanticCustomError

from .kinds import Choice, Size


class RecallSettings(BaseModel):
    language: Choice[str] = Field(default="english", description="The Snowball language to stem words in, or none.")
    search_cache_mb: Size = Field(default=160, description="Memory, per process, for recently searched partitions.")

    @field_validator("language")
    @classmethod
    def _check_language(cls, language: str) -> str:
        # Snowball also keeps older stemmers for two of its languages, under their author's name.
        choices = [name for name in Stemmer.algorithms() if not name.endswith("porter")]
        if language not in [*choices, "none"]:
            raise PydanticCustomError("language", f"must be none, or one of {', '.join(choices)}")
        return language
