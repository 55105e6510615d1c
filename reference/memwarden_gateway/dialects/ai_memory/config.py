"""A project's `amp.json`."""

import json
import re
from typing import Annotated, Literal, TypeAlias
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ..nulls import NullIsAbsent
from .folder import CONFIG, FOLDER, Folder, FolderError

VERSION = "1.0"

_lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_Target: TypeAlias = Annotated[Literal["copilot", "cursor", "claude", "windsurf", "all"], _lower]


class _Section(NullIsAbsent, BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, str_strip_whitespace=True)


class HandoffConfig(_Section):
    max_entries: int = Field(default=20, ge=0)
    include_older_gotchas: bool = True


class InjectionConfig(_Section):
    max_entries: int = Field(default=4, ge=0)
    max_entry_chars: int = Field(default=200, ge=1)
    targets: list[str] | None = None


class RotationConfig(_Section):
    archive_after_days: int = Field(default=30, ge=0)
    archivable_types: list[Annotated[str, _lower]] = ["note", "attempt", "detection"]
    auto: bool = False


class Config(_Section):
    max_entries: int = Field(default=1000, ge=10)
    rotation_strategy: Annotated[Literal["archive", "prune-old", "none"], _lower] = "archive"
    inject: list[_Target] = ["all"]
    handoff: HandoffConfig = HandoffConfig()
    injection: InjectionConfig | None = None
    rotation: RotationConfig = RotationConfig()


class Manifest(_Section):
    amp: Annotated[str, BeforeValidator(str)] = VERSION
    project: str = ""
    config: Config = Config()


def read_manifest(folder: Folder) -> Manifest:
    if above := folder.enclosing_project():
        raise FolderError(f"This is inside the project {above}. Use that folder, or make a {FOLDER} in this one.")
    text = "{}" if folder.read(CONFIG) is None else folder.text(CONFIG)
    try:
        manifest = Manifest.model_validate(json.loads(text.encode()))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        reason = "must be a JSON object" if problem["type"] == "model_type" else problem["msg"]
        raise FolderError(f"{CONFIG}: {where or 'the file'}: {reason}") from None
    except UnicodeError:
        raise FolderError(f"{CONFIG} is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise FolderError(f"{CONFIG} is not JSON: {error}") from None
    if not re.fullmatch(r"1(\.[0-9]+)*", manifest.amp):
        raise FolderError(f"{CONFIG}: amp is {manifest.amp[:20]!r}, and only versions 1.x can be read")
    # Some file systems give a folder's name decomposed.
    manifest.project = normalize("NFC", manifest.project or folder.root.name or "unknown")
    return manifest
