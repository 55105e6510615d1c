"""The `ai-memory` tool set."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from mcp import types
from pydantic import Field, field_validator
from pydantic_core import PydanticCustomError

from memwarden import InvalidObjectError, MGPError
from memwarden.protocol import Json
from memwarden.protocol import _endpoints as endpoints

from ...calling.memories import Memories
from ...contract.problems import invalid
from ...mcp_server.json_rpc import SERVER_ERROR
from ...mcp_server.tools import DATA_NOTICE, Frame, LenientArguments, Tool, ToolSet
from . import choosing
from .config import Manifest, read_manifest
from .entries import TOOLS, read_entry, real_type, relative_path
from .folder import Folder, FolderError
from .handoff import handoff_document, handoff_text, health, health_line
from .ids import new_entry_id
from .mapping import to_memory
from .project import Project
from .wording import listing

_Type: TypeAlias = Literal["gotcha", "decision", "attempt", "note", "detection", "pattern", "preference"]
_File: TypeAlias = Annotated[str | None, Field(max_length=1000, description="A path relative to the project.")]
_Detail: TypeAlias = Annotated[str | None, Field(max_length=200_000, description="A longer account.")]
_Tags: TypeAlias = Annotated[list[Annotated[str, Field(max_length=100)]] | None, Field(max_length=20)]
_MOST_FOUND = 15
_TOOL_OF_CLIENT = {**{tool: tool for tool in TOOLS}, "visual studio code": "copilot", "vscode": "copilot"}


class Asked(LenientArguments):
    @field_validator("*")
    @classmethod
    def _refuse_nul(cls, value: Any) -> Any:
        if any(isinstance(each, str) and "\0" in each for each in (value if isinstance(value, list) else [value])):
            raise PydanticCustomError("nul", "must not contain NUL")
        return value


class Write(Asked):
    type: _Type = Field(description="gotcha: a trap. decision: a settled choice. attempt: a failed try.")
    msg: str = Field(pattern=r"\S", max_length=2000, description="One statement, best within 500 characters.")
    file: _File = None
    line: int | None = Field(default=None, ge=1, le=10_000_000)
    tags: _Tags = None
    detail: _Detail = None


class Read(Asked):
    file: _File = None
    type: _Type | None = None
    query: str | None = Field(default=None, max_length=500, description="Text in the message, the file or a tag.")
    limit: int = Field(default=_MOST_FOUND, ge=1, le=200)
    tags: _Tags = Field(default=None, description="An entry needs any one of these.")
    since: int = Field(default=0, ge=0, description="The earliest time, in Unix milliseconds.")


class Search(Asked):
    query: str = Field(pattern=r"\S", max_length=500, description="Words, of which any may match.")
    type: _Type | None = None


class Handoff(Asked):
    format: Literal["markdown", "json"] = "markdown"


class Bookmark(Asked):
    label: str = Field(pattern=r"\S", max_length=200, description="Where the work stands.")
    note: _Detail = None


class Resume(Asked):
    file: _File = None


def _open(memories: Memories) -> tuple[Project, Path | None]:
    """The project, and its folder if the tools were started in it."""
    assert memories.project
    acting = replace(memories, subject=memories.user or memories.subject)
    # A folder with bad settings has stopped the start, unless --project named the project.
    with suppress(FolderError):
        if memories.folder and (manifest := read_manifest(Folder(memories.folder))).project == memories.project:
            return Project(acting, manifest), memories.folder
    return Project(acting, Manifest(project=memories.project)), None


def _inside(root: Path | None, file: str | None) -> str | None:
    if not file:
        return None
    if root and Path(file).is_relative_to(root):
        file = Path(file).relative_to(root).as_posix()
    if path := relative_path(file):
        return path
    raise invalid("file", "must be a path inside the project, relative to it")


async def _write(memories: Memories, asked: Write) -> str:
    project, root = _open(memories)
    client = (memories.client_name or "").lower()
    tool = next((tool for name, tool in _TOOL_OF_CLIENT.items() if name in client), "other")
    given = asked.model_dump() | {"file": _inside(root, asked.file), "source": "mcp", "tool": tool}
    entry, _ = read_entry(given | {"ts": project.now, "id": new_entry_id(project.now)})
    if asked.type == "preference" and not memories.user:
        raise invalid("type", "a preference is personal, so the client's configuration must name a subject")
    memory = to_memory(entry, asked.detail or None, project.owner_of(entry), {"kind": "tool", "ref": "amp_write"})
    written = await project.memories.call(endpoints.WRITE, memory=memory)
    remarks = [
        "It is held, and will not be shown until a reviewer approves it." * (written["resolution"] == "pending_review"),
        (written["redaction_info"] or {}).get("explanation", ""),
    ]
    return " ".join(filter(None, [f"Logged [{real_type(entry)}] {entry['id']}", *remarks]))


async def _bookmark(memories: Memories, asked: Bookmark) -> str:
    return await _write(memories, Write(type="note", msg=asked.label, tags=["bookmark"], detail=asked.note))


async def _read(memories: Memories, asked: Read) -> str:
    project, root = _open(memories)
    file = _inside(root, asked.file)
    recent = [each for each in await project.entries() if each.entry["ts"] >= asked.since]
    found = choosing.containing(choosing.tagged(choosing.of_type(recent, asked.type), asked.tags), asked.query)
    shown = choosing.nearest_first(found, file)[: asked.limit]
    return await listing({f"{len(shown)} of {len(found)} entries": shown}, root)


async def _search(memories: Memories, asked: Search) -> str:
    project, root = _open(memories)
    found = choosing.best_first(choosing.of_type(await project.entries(), asked.type), asked.query)
    shown = found[:_MOST_FOUND]
    return await listing({f"{len(shown)} of {len(found)} entries": shown}, root)


async def _resume(memories: Memories, asked: Resume) -> str:
    project, root = _open(memories)
    file = _inside(root, asked.file)
    return await listing(choosing.to_resume(await project.entries(), file, project.now), root, whole=choosing.BOOKMARK)


async def _handoff(memories: Memories, asked: Handoff) -> Json | str:
    project, _ = _open(memories)
    return await handoff_document(project) if asked.format == "json" else await handoff_text(project)


async def _health(memories: Memories, _: Asked) -> str:
    return health_line(health(await _open(memories)[0].shared_entries()))


def _as_frame(error: MGPError) -> Frame:
    if error.details.get("reason") == "unknown_tool":
        return Frame(types.METHOD_NOT_FOUND, error.message)
    code = types.INVALID_PARAMS if isinstance(error, InvalidObjectError) else SERVER_ERROR
    return Frame(code, f"{error.message} ({error.code})")


def _reader(name: str, title: str, description: str, arguments: type[Asked], run: Any) -> Tool:
    return Tool(name, title, f"{description} {DATA_NOTICE}", arguments, None, run, is_read_only=True)


TOOL_SET = ToolSet(
    instructions="This project's notes from earlier work. Start with amp_resume, and log what the next person should "
    f"know with amp_write. {DATA_NOTICE}",
    tools=[
        Tool(
            "amp_write",
            "Log an entry",
            "Log something for the whole team. A preference is private to the user.",
            Write,
            None,
            _write,
            is_idempotent=False,
        ),
        _reader("amp_read", "Read entries", "List the newest entries, with those near a file first.", Read, _read),
        _reader("amp_search", "Search entries", "Find entries by their words, best first.", Search, _search),
        _reader("amp_handoff", "Hand off", "Gotchas, failed attempts, decisions and notes.", Handoff, _handoff),
        Tool("amp_health", "Health", "Score how much has been recorded.", Asked, None, _health, is_read_only=True),
        Tool(
            "amp_bookmark", "Bookmark", "Mark a point to resume from.", Bookmark, None, _bookmark, is_idempotent=False
        ),
        _reader("amp_resume", "Resume", "The latest bookmark, failed attempts and recent entries.", Resume, _resume),
    ],
    whose="project",
    as_frame=_as_frame,
)
