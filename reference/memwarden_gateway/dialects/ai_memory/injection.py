"""Puts the handoff between markers in the files that coding agents read, and touches no other byte."""

import re
from collections.abc import Sequence

from memwarden.protocol import Json

from .config import Config, Manifest
from .entries import shortened
from .folder import CONFIG, FOLDER, Folder, FolderError, as_text
from .handoff import as_markdown

START, END = "<!-- AMP:START -->", "<!-- AMP:END -->"
TARGETS = {
    "copilot": ".github/copilot-instructions.md",
    "cursor": ".cursorrules",
    "claude": "CLAUDE.md",
    "windsurf": ".windsurfrules",
}
_HEADING = "## AI Memory (auto-generated — do not edit)"
_OTHER_START = "<!-- infernoflow:start -->"
# In the middle of a line, a marker is prose about markers.
_STARTS = re.compile(rf"(?<![^\r\n\ufeff])[ \t]*+({START})")
_ENDS = re.compile(rf"({END})[ \t]*+(?![^\r\n])")


def targets(config: Config) -> list[str]:
    if config.injection and config.injection.targets is not None:
        return [name.replace("\\", "/") for name in config.injection.targets]
    return [name for tool, name in TARGETS.items() if {tool, "all"} & {*config.inject}]


def block_of(manifest: Manifest, entries: Sequence[Json], now: int) -> str:
    chosen = manifest.config.handoff
    if limits := manifest.config.injection:
        chosen = chosen.model_copy(update={"max_entries": limits.max_entries, "include_older_gotchas": False})
        entries = [entry | {"msg": shortened(entry["msg"], limits.max_entry_chars)} for entry in entries]
    return f"{START}\n{_HEADING}\n\n{as_markdown(manifest.project, entries, chosen, now)}{END}"


def inject(folder: Folder, names: Sequence[str], block: str) -> dict[str, bool]:
    """Whether each file changed. If one is refused, none is written."""
    planned = {name: _with_block(name, _read_target(folder, name), block) for name in names}
    return {name: folder.write(name, data) for name, data in planned.items()}


def refresh(folder: Folder, config: Config, block: str) -> tuple[list[str], list[str]]:
    """Renews the blocks that exist. Returns the files that changed, and what may still hold old entries."""
    changed, problems = [], []
    for name in dict.fromkeys([*TARGETS.values(), *targets(config)]):
        try:
            data = _read_target(folder, name)
            text = as_text(name, data)
            if _span(name, text) and folder.write(name, _with_block(name, data, block)):
                changed.append(name)
            if _OTHER_START in text:
                problems.append(f"{name} has a block of infernoflow's, which only that program renews")
        except FolderError as error:
            problems.append(str(error))
    return changed, problems


def _read_target(folder: Folder, name: str) -> bytes:
    # The settings come with the repository, and must not reach its hooks.
    if {".git", FOLDER} & {part.lower() for part in folder.path(name).relative_to(folder.root).parts}:
        raise FolderError(f"{name} is inside .git or {FOLDER}, so it cannot be a target in {CONFIG}")
    return folder.read(name) or b""


def _span(name: str, text: str) -> tuple[int, int] | None:
    starts, ends = [found.start(1) for found in _STARTS.finditer(text)], [f.end(1) for f in _ENDS.finditer(text)]
    if not (starts or ends):
        return None
    if len(starts) == len(ends) == 1 and starts[0] < ends[0]:
        return starts[0], ends[0]

    def lines(places: list[int]) -> str:
        return ", ".join(f"line {len(text[: place + 1].splitlines())}" for place in places[:5]) or "no line"

    raise FolderError(f"{name} needs one {START} and then one {END}, but has them on {lines(starts)} and {lines(ends)}")


def _with_block(name: str, data: bytes, block: str) -> bytes:
    text = as_text(name, data)
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    if span := _span(name, text):
        before, after = text[: span[0]], text[span[1] :]
    else:
        missing = 2 - text.endswith(("\n", "\r")) - text.endswith(newline * 2) if text.lstrip("\ufeff") else 0
        before, after = text + newline * missing, newline
    return (before + block.replace("\n", newline) + after).encode(errors="surrogateescape")
