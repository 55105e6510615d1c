"""A project's files. No path or link is followed out of them, and none is ever half written."""

import os
import re
import shutil
from pathlib import Path

from ...ids import new_key

FOLDER = ".ai-memory"
SESSIONS = f"{FOLDER}/sessions.jsonl"
GLOBAL = f"{FOLDER}/global.jsonl"
BRANCHES = f"{FOLDER}/branches"
ARCHIVE = f"{FOLDER}/archive"
CONFIG = f"{FOLDER}/amp.json"
HANDOFF = f"{FOLDER}/handoff.md"
LEGACY = "inferno/sessions.jsonl"
_PART = ".memwarden-{}.part"


class FolderError(ValueError):
    """A file cannot be used. The message names it."""


class ChangedError(FolderError):
    """Another program wrote to a file after it was read."""


class Folder:
    """Names are relative to the project. Each file is read once, so that a later change to it can be noticed."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise FolderError(f"There is no folder {root}")
        root = root.resolve()
        self.root = root.parent if root.name == FOLDER else root
        self._seen: dict[Path, bytes | None] = {}

    def path(self, name: str) -> Path:
        bound = self.root / FOLDER if name.startswith(f"{FOLDER}/") else self.root
        try:
            path = Path(os.path.realpath(self.root / name))
            path.exists()
        except (ValueError, OSError):
            raise FolderError(f"{name[:200]!r} is not a file name that can be used here") from None
        if not path.is_relative_to(bound):
            raise FolderError(f"{name} leads out of {'the project' if bound == self.root else FOLDER}")
        if os.path.lexists(path) and not path.is_file():
            raise FolderError(f"{name} is not a plain file")
        return path

    def names_in(self, folder: str, suffix: str) -> list[str]:
        path = self.root / folder
        if not Path(os.path.realpath(path)).is_relative_to(self.root / FOLDER):
            raise FolderError(f"{folder} leads out of {FOLDER}")
        return sorted(f"{folder}/{each.name}" for each in path.glob(f"*{suffix}"))

    def read(self, name: str) -> bytes | None:
        if (path := self.path(name)) not in self._seen:
            self._seen[path] = _content(path)
        return self._seen[path]

    def text(self, name: str) -> str:
        return as_text(name, self.read(name) or b"").removeprefix("\ufeff")

    def lines(self, name: str) -> list[str]:
        # `splitlines` would also split at U+2028, which JSON leaves unescaped.
        lines = re.split(r"\r\n?|\n", self.text(name))
        return lines if lines[-1] else lines[:-1]

    def write_lines(self, name: str, lines: list[str], *, is_private: bool = False) -> bool:
        data = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        return lines != self.lines(name) and self.write(name, data, is_private=is_private)

    def write(self, name: str, data: bytes, *, is_private: bool = False) -> bool:
        """Whether the file had to change. It keeps its mode, and a link to it stays a link."""
        if (before := self.read(name)) == data:
            return False
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        part = path.with_name(_PART.format(new_key()))
        try:
            part.touch(0o600 if is_private or before is not None else 0o666, exist_ok=False)
            with part.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if _content(path) != before or not part.exists():
                raise ChangedError(f"Another program is writing to {name}. Try again.")
            if before is not None:
                shutil.copymode(path, part)
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
        self._seen[path] = data
        return True

    def remove(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)
        (self.root / name).unlink(missing_ok=True)

    def remove_leftovers(self) -> None:
        """A write that was killed leaves its copy beside the file, with entries that may since have ended."""
        for parent in {path.parent for path in self._seen}:
            for part in parent.glob(_PART.format("*")):
                part.unlink(missing_ok=True)

    def enclosing_project(self) -> Path | None:
        """If this is only a subfolder: the one above it, in the same repository, that has the entries."""
        folders = [self.root, *self.root.parents]
        top = next((place for place, each in enumerate(folders) if (each / ".git").exists()), 0)
        nearest = next((each for each in folders[: top + 1] if (each / FOLDER).exists()), self.root)
        return None if nearest == self.root else nearest


def as_text(name: str, data: bytes) -> str:
    """Bytes that are not UTF-8 become lone surrogates, and are written back as they were."""
    if b"\0" in data:
        raise FolderError(f"{name} holds NUL bytes, as UTF-16 does: save it as UTF-8 text")
    return data.decode(errors="surrogateescape")


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
