"""The backend's table in the settings file."""

from pathlib import Path

from pydantic import BaseModel, Field, HttpUrl, SecretStr

from ...interface import AdapterUnavailable
from ..keys import key_for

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
        key = key_for("Mem0", self.api_key, "MGP_MEM0_API_KEY", "MEM0_API_KEY")
        if not key and given & _HOSTED:
            raise AdapterUnavailable("Hosted Mem0 needs a key: give --backend-api-key, or set MEM0_API_KEY.")
        return key or None
