"""The backend's table in the settings file."""

from pydantic import BaseModel, Field, HttpUrl, SecretStr

from ...interface import AdapterUnavailable
from ..keys import key_for

_API = "/api/v4"


class Options(BaseModel):
    url: HttpUrl | None = None
    api_key: SecretStr | None = None
    timeout_seconds: float = Field(default=10, gt=0, le=30)
    wait_seconds: float = Field(default=3, ge=0, le=10)
    min_relevance: float = Field(default=0.1, ge=0, le=1)
    max_record_characters: int = Field(default=16_000, gt=0)
    delete_empty_users: bool = False

    def base_url(self) -> str | None:
        return str(self.url).rstrip("/").removesuffix(_API) + _API if self.url else None

    def key(self) -> str:
        key = key_for("Zep", self.api_key, "MGP_ZEP_API_KEY", "ZEP_API_KEY")
        if not key:
            raise AdapterUnavailable("Zep needs a key: give --backend-api-key, or set ZEP_API_KEY.")
        return key
