"""The backend's table in the settings file."""

import os
from pathlib import Path

from pydantic import BaseModel, Field, HttpUrl, SecretStr

from ...interface import AdapterUnavailable

_HOSTED = {"url", "api_key", "timeout_seconds"}
_IN_PROCESS = {"path", "collection", "history_path"}


class Options(BaseModel):
    url: HttpUrl | None = None
    api_key: SecretStr | None = None
    timeout_seconds: float = Field(default=10, gt=0, le=30)
    path: Path | None = None
    collection: str = Field(default="mem0", pattern=r"^\w[\w.-]*$", max_length=200)
    history_path: Path | None = None
    min_similarity: float | None = Field(default=None, ge=0, le=1)
    max_record_bytes: int | None = Field(default=None, gt=0)

    def hosted_key(self) -> str | None:
        """None means Mem0 in this process. Naming a folder outranks a key in the environment."""
        given = self.model_dump(exclude_unset=True, exclude_none=True).keys()
        if local := given & _IN_PROCESS:
            if hosted := given & _HOSTED:
                raise AdapterUnavailable(
                    f"The option {min(local)} is for Mem0 in this process and {min(hosted)} for hosted Mem0: give one."
                )
            return None
        own = self.api_key and self.api_key.get_secret_value()
        key = (own or os.environ.get("MGP_MEM0_API_KEY") or os.environ.get("MEM0_API_KEY") or "").strip()
        if not key and given & _HOSTED:
            raise AdapterUnavailable("Hosted Mem0 needs a key: give --backend-api-key, or set MEM0_API_KEY.")
        if not (key.isascii() and key.isprintable()):
            raise AdapterUnavailable("The Mem0 API key holds a character that cannot be sent in a header.")
        return key or None
