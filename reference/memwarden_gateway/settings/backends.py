"""The backends' own settings."""

from typing import Any

from pydantic import BaseModel, Field

from .kinds import UserPath

FILE_ONLY = frozenset({"backends"})


class BackendSettings(BaseModel):
    backend_url: str | None = Field(default=None, repr=False, description="Where the adapter's service is.")
    backend_api_key: str | None = Field(default=None, repr=False, description="The key for the adapter's service.")
    lancedb_dir: UserPath | None = Field(
        default=None, description="The lancedb adapter's folder. Default: lancedb, in the data folder."
    )
    backends: dict[str, dict[str, Any]] = Field(default={}, repr=False)
    """Tables of options, by backend. A lone adapter's has the adapter's name."""

    def options_of(self, adapter: str) -> dict[str, Any]:
        flags = {"url": self.backend_url, "api_key": self.backend_api_key}
        return self.backends.get(adapter, {}) | {name: value for name, value in flags.items() if value}
