"""Makes a folder agree with the gateway. A line that the gateway never held is left as it is."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from memwarden.protocol import Json

from .config import VERSION, Manifest
from .entries import is_resolved
from .folder import ARCHIVE, BRANCHES, CONFIG, FOLDER, GLOBAL, HANDOFF, LEGACY, SESSIONS, ChangedError, Folder
from .handoff import as_markdown
from .ids import well_formed
from .injection import block_of, refresh
from .mapping import FORMAT, OURS, Known
from .project import Project
from .reading import DETAIL_STORES, LOCAL_DETAILS, Line, detail_file, detail_lines, entry_lines
from .rotation import rotated

_TRIES = 3
_IGNORE = f"{FOLDER}/.gitignore"
_PERSONAL = (GLOBAL, f"{FOLDER}/{LOCAL_DETAILS}")


@dataclass
class ExportReport:
    exported: int
    """Entries of the gateway's that the files now hold, archives included."""
    removed: int
    rotated: int
    withheld: int
    not_imported: int
    unreadable: int
    changed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


async def export_folder(project: Project, root: Path) -> ExportReport:
    for _ in range(_TRIES - 1):
        try:
            return await _Export(Folder(root), project.manifest, project.now).run(project)
        except ChangedError:
            continue
    return await _Export(Folder(root), project.manifest, project.now).run(project)


def _as_line(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _detail_line(entry_id: str, body: str) -> str:
    return _as_line({"id": entry_id, "body": body, OURS: {"format": FORMAT}})


def _ids(lines: list[Line]) -> set[str]:
    return {line.value["id"] for line in lines if line.value}


class _Export:
    def __init__(self, folder: Folder, manifest: Manifest, now: int) -> None:
        self._folder, self._manifest, self._now = folder, manifest, now
        self._archives = folder.names_in(ARCHIVE, ".jsonl")
        names = [*self._archives, *folder.names_in(BRANCHES, ".jsonl"), GLOBAL, SESSIONS, LEGACY]
        self._files = {name: entry_lines(folder, name) for name in names}
        self._stores = {store: detail_lines(folder, store) for store in DETAIL_STORES}
        self._found = [line.value for lines in self._files.values() for line in lines if line.value]
        self._detail_files = {
            name: {well_formed(Path(name).stem)} for name in folder.names_in(f"{FOLDER}/details", ".md")
        }
        self._live: dict[str, Known] = {}
        self._gone: set[str] = set()

    async def run(self, project: Project) -> ExportReport:
        known = await project.entries()
        self._live = {each.entry["id"]: each for each in known if each.is_raw}
        shared = [each.entry for each in self._live.values() if not each.is_personal]
        # A detail can outlive its entry.
        details = set().union(*map(_ids, self._stores.values()), *self._detail_files.values())
        asked = [*self._found, *({"id": entry_id} for entry_id in details)]
        self._gone = set(await project.look_up(entry for entry in asked if entry["id"] not in self._live))
        self._keep_resolutions()

        files = {name: self._renewed(name, lines) for name, lines in self._files.items()}
        self._add_missing(files)
        moved = self._rotate(files)
        placed = set().union(*map(_ids, files.values()))
        report = ExportReport(
            exported=len(placed & self._live.keys()),
            removed=len(self._gone),
            rotated=moved,
            withheld=len(known) - len(self._live),
            not_imported=len(placed - self._live.keys()),
            unreadable=sum(bool(line.remarks) for lines in files.values() for line in lines if not line.value),
        )
        report.changed = self._write(files, placed, shared)
        block = block_of(self._manifest, shared, self._now)
        refreshed, report.problems = refresh(self._folder, self._manifest.config, block)
        report.changed += refreshed
        self._folder.remove_leftovers()
        return report

    def _keep_resolutions(self) -> None:
        """One that has not been imported yet."""
        for entry in filter(is_resolved, self._found):
            if (known := self._live.get(entry["id"])) and not is_resolved(known.entry):
                meta = known.entry.get("meta", {}) | {"resolved": entry["meta"]["resolved"]}
                self._live[entry["id"]] = replace(known, entry=known.entry | {"meta": meta})

    def _line(self, name: str, entry_id: str) -> Line:
        entry = self._live[entry_id].strictly()[0]
        return Line(name, 0, _as_line(entry), entry)

    def _renewed(self, name: str, lines: list[Line]) -> list[Line]:
        kept, seen = [], set(self._gone)
        for line in lines:
            if not line.value or (line.value["id"] not in self._live and line.value["id"] not in self._gone):
                kept.append(line)
            elif (entry_id := line.value["id"]) not in seen:
                seen.add(entry_id)
                known = self._live[entry_id]
                if name == LEGACY or (known.is_personal and name.startswith(BRANCHES)):
                    # Old readers know only the old form, and git must get nothing private: the line stays or goes.
                    kept += [line] if line.value["msg"] == known.entry["msg"] else []
                elif name == GLOBAL or not known.is_personal:
                    fresh = self._line(name, entry_id)
                    is_same = json.loads(line.text.lstrip("\ufeff").strip()) == fresh.value
                    kept.append(line if is_same else fresh)
        return kept

    def _add_missing(self, files: dict[str, list[Line]]) -> None:
        archived = set().union(*(_ids(files[name]) for name in self._archives))
        present = {GLOBAL: _ids(files[GLOBAL]), SESSIONS: _ids(files[SESSIONS]) | archived}
        for entry_id, known in self._live.items():
            if entry_id not in present[name := GLOBAL if known.is_personal else SESSIONS]:
                files[name].append(self._line(name, entry_id))

    def _rotate(self, files: dict[str, list[Line]]) -> int:
        """Nothing reads an archive back, so only what the gateway holds may go there."""
        lines = files[SESSIONS]
        ours = [line.value for line in lines if line.value and line.value["id"] in self._live]
        moves = rotated(ours, len(_ids(lines)) - len(ours), self._manifest.config, self._now)
        files[SESSIONS] = [line for line in lines if not (line.value and line.value["id"] in moves)]
        archived = {name: _ids(files[name]) for name in self._archives}
        for entry_id, name in moves.items():
            if name and entry_id not in archived.get(name, ()):
                files.setdefault(name, []).append(self._line(name, entry_id))
        return len(moves)

    def _details(self, store: str, placed: set[str]) -> list[str]:
        bodies = {
            entry_id: body
            for entry_id, known in self._live.items()
            if entry_id in placed and known.detail_store == store and (body := known.strictly()[1])
        }
        kept = []
        for line in self._stores[store]:
            if not line.value or self._is_only_here(line.value):
                kept.append(line.text)
            elif body := bodies.pop(line.value["id"], None):
                kept.append(line.text if body == line.value["body"] else _detail_line(line.value["id"], body))
        return kept + [_detail_line(entry_id, body) for entry_id, body in bodies.items()]

    def _is_only_here(self, detail: Json) -> bool:
        """An entry may have been imported from a clone that lacked its detail."""
        if known := self._live.get(detail["id"]):
            return not known.detail and OURS not in detail
        return detail["id"] not in self._gone

    def _spent_detail_files(self) -> list[str]:
        """Those of entries that are gone, or whose detail is now in a store, unless another entry needs them."""
        users: dict[str, set[str]] = {}
        for entry in self._found:
            users.setdefault(detail_file(entry), set()).add(entry["id"])
        ours = self._gone | {entry_id for entry_id, known in self._live.items() if known.detail}
        return [name for name, named in self._detail_files.items() if users.get(name, named) <= ours]

    def _write(self, files: dict[str, list[Line]], placed: set[str], shared: list[Json]) -> list[str]:
        """In an order that loses nothing if it stops half way: an entry leaves `sessions.jsonl` last."""
        folder, manifest = self._folder, self._manifest
        texts = {f"{FOLDER}/{store}": self._details(store, placed) for store in DETAIL_STORES}
        for name in sorted(files, key=lambda name: name == SESSIONS):
            texts[name] = [line.text for line in files[name]]
        texts[HANDOFF] = as_markdown(manifest.project, shared, manifest.config.handoff, self._now).splitlines()
        if any(texts[name] for name in _PERSONAL):
            ignored = folder.lines(_IGNORE)
            texts = {_IGNORE: ignored + [Path(n).name for n in _PERSONAL if Path(n).name not in ignored], **texts}
        if folder.read(CONFIG) is None:
            texts[CONFIG] = json.dumps({"amp": VERSION, "project": manifest.project}, indent=2).splitlines()
        spent = self._spent_detail_files()
        for name in (*texts, *spent):
            folder.path(name)
        changed = [name for name in texts if folder.write_lines(name, texts[name], is_private=name in _PERSONAL)]
        if folder.read(SESSIONS) is None and folder.write(SESSIONS, b""):
            changed.append(SESSIONS)
        for name in spent:
            folder.remove(name)
        return changed + spent
