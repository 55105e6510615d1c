"""Reads the settings from flags, variables and a file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from .backends import FILE_ONLY, with_paths_from
from .kinds import UserPath, user_path
from .model import Settings
from .policy import SHIPPED_POLICIES

SETTINGS_FILE = Path("memwarden.toml")
# The reference gateway spells these variables MGP_GATEWAY_*, and the rest MGP_*.
_GATEWAY_PREFIXED = frozenset(
    {"host", "port", "log_level", "log_format", "auth_mode", "api_key", "bearer_token"}
    | {"tenant_header", "require_tenant_header"}
)


class SettingsError(Exception):
    """The gateway cannot start. The message is one line, for a person."""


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
