"""The settings of every topic as one model, and the checks that span topics."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from platformdirs import user_data_path
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from .access import AccessSettings
from .backends import BackendSettings
from .embedding import EmbeddingSettings
from .keeping import KeepingSettings
from .kinds import Choice, Size, UserPath
from .mcp import McpSettings
from .policy import PolicySettings
from .recall import RecallSettings
from .routing import ROUTER, Layout, RouterTable, read_layout
from .tending import TendingSettings

ConflictMode: TypeAlias = Literal[
    "latest_wins", "source_priority", "confidence_weighted", "coexist_with_validity_window", "manual_review_required"
]


class Settings(
    McpSettings,
    BackendSettings,
    EmbeddingSettings,
    RecallSettings,
    KeepingSettings,
    TendingSettings,
    PolicySettings,
    AccessSettings,
):
    model_config = ConfigDict(extra="forbid", frozen=True)

    data_dir: UserPath = Field(
        default_factory=lambda: user_data_path("memwarden", appauthor=False),
        description="Folder for the ledger, the memories and admin.key. Default: your user data folder.",
    )
    adapter: Annotated[str, AfterValidator(str.lower)] = Field(
        default="sqlite",
        description="Where memories are kept: sqlite, memory, file, graph, postgres, router, or a plug-in.",
    )
    file_storage_dir: UserPath | None = Field(
        default=None, description="The file adapter's folder. Default: memories, in the data folder."
    )
    graph_db_path: UserPath | None = Field(
        default=None, description="The graph adapter's database. Default: graph.db, in the data folder."
    )
    postgres_dsn: str | None = Field(
        default=None,
        min_length=1,
        repr=False,
        description="The postgres adapter's database, which holds the ledger too.",
    )
    workers: int = Field(default=1, ge=1, le=256, description="How many processes serve requests.")
    conflict_mode: Choice[ConflictMode] = Field(
        default="latest_wins", description="How two values for one key are settled."
    )
    log_level: Choice[Literal["debug", "info", "warning", "error", "critical"]] = Field(
        default="info", description="The least serious messages to log."
    )
    log_format: Choice[Literal["plain", "json"]] = Field(default="plain", description="How log lines are written.")
    max_body_bytes: Size = Field(default=32 * 2**20, description="Largest request body.")
    max_memory_bytes: Size = Field(default=2**20, description="Largest memory, as JSON.")
    max_nesting: int = Field(default=64, ge=8, le=128, description="Deepest nesting in content and other open objects.")
    max_id_chars: Size = Field(default=512, description="Longest id, key or policy context value.")
    max_query_chars: Size = Field(default=32_000, description="Longest query or reason.")
    max_batch_items: Size = Field(default=1000, description="Most items in a batch, or in derived_from.")
    max_import_items: Size = Field(default=10_000, description="Most memories in an import that is not a task.")
    max_page_size: Size = Field(default=1000, description="Larger page sizes are lowered to this.")
    max_requests: Size = Field(default=512, description="Most requests that a process works on at once.")
    client_timeout_seconds: float = Field(
        default=20, gt=0, le=3600, description="How long a client may take to send or read each 64 KiB."
    )

    @property
    def layout(self) -> Layout:
        given = self.model_fields_set & RouterTable.model_fields.keys()
        return read_layout(self.adapter, self.backends, {name: getattr(self, name) for name in given})

    @property
    def ledger_dsn(self) -> str | None:
        """Set if the ledger is in PostgreSQL."""
        return self.postgres_dsn if any(table.adapter == "postgres" for table in self.layout.stores.values()) else None

    @model_validator(mode="before")
    @classmethod
    def _imply_router(cls, given: Any) -> Any:
        return {"adapter": ROUTER, **given} if isinstance(given, dict) and "routes" in given else given

    @model_validator(mode="after")
    def _check_storage(self) -> Self:
        adapters = {table.adapter for table in self.layout.stores.values()}
        if "postgres" in adapters and not self.postgres_dsn:
            asking = "A postgres backend" if self.adapter == ROUTER else "--adapter postgres"
            raise ValueError(f"{asking} needs --postgres-dsn")
        if self.adapter == ROUTER and self.postgres_dsn and "postgres" not in adapters:
            raise ValueError('With --postgres-dsn, a route must lead to a backend with adapter = "postgres"')
        if "memory" in adapters and self.workers > 1:
            raise ValueError("--workers needs a store that processes can share, which the memory adapter is not")
        return self
