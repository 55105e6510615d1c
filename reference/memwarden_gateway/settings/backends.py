"""The backends' own settings."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from .kinds import UserPath, user_path
from .routing import Deadline, Fusion

FILE_ONLY = frozenset({"backends", "routes", "weights"})


class BackendSettings(BaseModel):
    backend_url: str | None = Field(default=None, repr=False, description="Where the adapter's service is.")
    backend_api_key: str | None = Field(default=None, repr=False, description="The key for the adapter's service.")
    lancedb_dir: UserPath | None = Field(
        default=None, description="The lancedb adapter's folder. Default: lancedb, in the data folder."
    )
    fusion: Fusion = Field(default="rrf", description="How a router makes one ranking of its backends'.")
    search_deadline_seconds: Deadline | None = Field(
        default=None, description="How long a router's search waits for a backend. Default: 5."
    )
    backends: dict[str, dict[str, Any]] = Field(default={}, repr=False)
    """Tables of options, by backend. A lone adapter's has the adapter's name."""
    routes: Any = None
    weights: Any = None


def with_paths_from(folder: Path, tables: Any) -> Any:
    """What is malformed is left for the model to refuse."""

    def placed(key: str, value: Any) -> Any:
        is_path = key.lower().rpartition("_")[2] == "path" and isinstance(value, str)
        return folder / user_path(value) if is_path else value

    if not (isinstance(tables, dict) and all(isinstance(table, dict) for table in tables.values())):
        return tables
    return {name: {key: placed(key, value) for key, value in table.items()} for name, table in tables.items()}
