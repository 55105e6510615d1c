"""Every setting, declared once. The flags of `serve`, the variables and the file's keys all come from this model."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from platformdirs import user_data_path
from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from .access import AccessSettings
from .access import is_loopback as is_loopback
from .backends import FILE_ONLY, BackendSettings, with_paths_from
from .embedding import EmbeddingSettings
from .keeping import KeepingSettings
from .kinds import Choice, Size, UserPath, user_path
from .mcp import McpSettings
from .policy import SHIPPED_POLICIES, PolicySettings
from .recall import RecallSettings
from .routing import ROUTER, Layout, RouterTable, read_layout
from .tending import TendingSettings

SETTINGS_FILE = Path("memwarden.toml")
# The reference gateway spells these variables MGP_GATEWAY_*, and the rest MGP_*.
_GATEWAY_PREFIXED = frozenset(
    {"host", "port", "log_level", "log_format", "auth_mode", "api_key", "bearer_token"}
    | {"tenant_header", "require_tenant_header"}
)

ConflictMode: TypeAlias = Literal[
    "latest_wins", "source_priority", "confidence_weighted", "coexist_with_validity_window", "manual_review_required"
]


class SettingsError(Exception):
    """The gateway cannot start. The message is one line, for a person."""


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


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def variable_of(name: str) -> str:
    return ("MGP_GATEWAY_" if name in _GATEWAY_PREFIXED else "MGP_") + name.upper()


def load_settings(flags: Mapping[str, Any], environment: Mapping[str, str], file: Path | None = None) -> Settings:
    """Flags outrank variables, which outrank the file."""
    file = file or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)
    given = {name: (value, f"{name} in {file}") for name, value in (_read_file(file) if file else {}).items()}
    for name in Settings.model_fields:
        if flags.get(name) is not None:
            given[name] = (flags[name], flag_of(name))
        elif name not in FILE_ONLY and environment.get(variable_of(name)):
            given[name] = (environment[variable_of(name)], variable_of(name))
    try:
        return Settings.model_validate({name: value for name, (value, _) in given.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise SettingsError(problem["msg"].removeprefix("Value error, ")) from None
        message = (
            "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
        )
        raise SettingsError(f"{given[str(problem['loc'][0])][1]}: {message}") from None


def read_user_file(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8: save it in that encoding") from None
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}") from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(read_user_file(path))
    except (ValueError, RecursionError) as error:
        is_an_escape = str(error).startswith(("Invalid hex", "Unescaped '\\'"))
        hint = ". A path with \\ needs 'single quotes'" if is_an_escape else ""
        raise SettingsError(f"{path} is not valid TOML: {error}{hint}") from None
    values: dict[str, Any] = {}
    for key, value in written.items():
        name = key.lower().replace("-", "_")
        if name in values:
            raise SettingsError(f"{path} sets {name} twice")
        try:
            values[name] = _placed(name, value, path.parent)
        except ValueError as error:
            raise SettingsError(f"{name} in {path}: {error}") from None
    return values


def _placed(name: str, value: Any, folder: Path) -> Any:
    """A relative path starts from the file's folder."""
    if name == "backends":
        return with_paths_from(folder, value)
    if name == "policy" and value in SHIPPED_POLICIES and not (folder / value).is_file():
        return value
    return folder / user_path(value) if _is_path(name) and isinstance(value, str) and value != "-" else value


def _is_path(name: str) -> bool:
    field = Settings.model_fields.get(name)
    return field is not None and field.annotation in (Path, UserPath | None)
