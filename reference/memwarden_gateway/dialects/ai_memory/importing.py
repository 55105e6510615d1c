"""Brings a folder's entries into the gateway. One that it holds, or ever held, is not written again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from memwarden import InvalidObjectError, MGPError
from memwarden.protocol import Json
from memwarden.protocol import _endpoints as endpoints

from ..pages import in_parts
from .entries import is_resolved
from .folder import BRANCHES, FOLDER, GLOBAL, LEGACY, SESSIONS, Folder, FolderError
from .git import slugs_to_read
from .mapping import META, from_view, to_memory
from .project import Project
from .reading import DETAIL_STORES, Line, detail_lines, detail_of, entry_lines

_BATCH = 100


@dataclass(frozen=True)
class Remark:
    file: str
    line: int | None
    outcome: str
    """skipped, refused or imported."""
    reason: str


@dataclass
class ImportReport:
    imported: int = 0
    known: int = 0
    resolved: int = 0
    ended: int = 0
    held: int = 0
    with_credentials: int = 0
    remarks: list[Remark] = field(default_factory=list)

    def remark(self, line: Line, outcome: str, reason: str) -> None:
        self.remarks.append(Remark(line.file, line.number, outcome, reason))


async def import_folder(project: Project, folder: Folder, *, all_branches: bool) -> ImportReport:
    if not ((folder.root / FOLDER).exists() or (folder.root / LEGACY).exists()):
        raise FolderError(f"There is no {FOLDER} folder in {folder.root}")
    report = ImportReport()
    found = _first_copies(folder, report, all_branches=all_branches)
    stores = {
        store: {body["id"]: body["body"] for _, body in _readable(detail_lines, folder, store, report)}
        for store in DETAIL_STORES
    }
    views = await project.look_up(entry for _, entry in found)
    new = []
    for line, entry in found:
        if entry["id"] not in views:
            new.append((line, _memory(project, folder, line, entry, stores, report)))
        elif (view := views[entry["id"]]) and view["state"] == "active":
            await _compare(project, line, entry, view, report)
        else:
            report.ended += 1
    for batch in in_parts(new, _BATCH):
        await _write(project, batch, report)
    report.remarks.sort(key=lambda remark: (remark.file, remark.line or 0))
    return report


def _first_copies(folder: Folder, report: ImportReport, *, all_branches: bool) -> list[tuple[Line, Json]]:
    branches = [f"{BRANCHES}/{slug}.jsonl" for slug in slugs_to_read(folder.root)]
    others = folder.names_in(BRANCHES, ".jsonl") if all_branches else []
    first: dict[str, tuple[Line, Json]] = {}
    for name in dict.fromkeys([SESSIONS, GLOBAL, *branches, *others, LEGACY]):
        for line, entry in _readable(entry_lines, folder, name, report):
            earlier, kept = first.setdefault(entry["id"], (line, entry))
            if entry["msg"] != kept["msg"]:
                report.remark(line, "skipped", f"{earlier.file}:{earlier.number} has its id, and another message")
            if name == GLOBAL:
                kept |= {"type": "note", "meta": kept.get("meta", {}) | {"subtype": "preference"}}
    return sorted(first.values(), key=lambda each: each[1]["ts"])


def _readable(
    read: Callable[[Folder, str], list[Line]], folder: Folder, name: str, report: ImportReport
) -> list[tuple[Line, Json]]:
    try:
        lines = read(folder, name)
    except FolderError as error:
        report.remarks.append(Remark(name if "/" in name else f"{FOLDER}/{name}", None, "refused", str(error)))
        return []
    for line in lines:
        if line.value is None and line.remarks:
            report.remark(line, "skipped", line.remarks[0])
    readable = [(line, line.value) for line in lines if line.value]
    if not readable and any(line.remarks for line in lines):
        report.remarks.append(Remark(lines[0].file, None, "refused", "no line can be read; each must be a JSON object"))
    return readable


def _memory(
    project: Project, folder: Folder, line: Line, entry: Json, stores: dict[str, dict[str, str]], report: ImportReport
) -> Json:
    remarks, detail = list(line.remarks), None
    try:
        detail, store = detail_of(folder, entry, stores)
        if detail:
            entry = entry | {"meta": entry.get("meta", {}) | {"detailRef": store}}
    except FolderError as error:
        remarks.append(f"its detail is left out, since {error}")
    for remark in remarks:
        report.remark(line, "imported", remark)
    return to_memory(entry, detail, project.owner_of(entry), {"kind": "document", "ref": line.file})


async def _compare(project: Project, line: Line, entry: Json, view: Json, report: ImportReport) -> None:
    """The gateway's version stands, since the file may be an old one. But resolving goes only one way."""
    known = from_view(view)
    if known.is_raw and is_resolved(entry) and not is_resolved(known.entry):
        patch = {"extensions": {META: {"resolved": entry["meta"]["resolved"]}}}
        try:
            await project.memories.call(endpoints.UPDATE, memory_id=view["memory"]["memory_id"], patch=patch)
        except MGPError as error:
            report.remark(line, "refused", f"it cannot be marked as resolved: {error.message}")
        else:
            report.resolved += 1
        return
    report.known += 1
    is_screened = "redacted" in known.entry.get("meta", {})
    if known.is_raw and not is_screened and entry["msg"] not in (known.entry["msg"], known.strictly()[0]["msg"]):
        report.remark(line, "skipped", f"the gateway has another message for it, in {view['memory']['memory_id']}")


async def _write(project: Project, batch: Sequence[tuple[Line, Json]], report: ImportReport) -> None:
    try:
        reply = await project.memories.call(endpoints.WRITE_BATCH, items=[{"memory": memory} for _, memory in batch])
    except InvalidObjectError as error:
        # One entry past a limit fails the whole request.
        if len(batch) == 1:
            report.remark(batch[0][0], "refused", error.message)
        else:
            await _write(project, batch[: len(batch) // 2], report)
            await _write(project, batch[len(batch) // 2 :], report)
        return
    for (line, _), result in zip(batch, reply["results"], strict=True):
        if problem := result.get("error"):
            if problem["details"].get("reason") == "already_exists":
                report.known += 1
            else:
                report.remark(line, "refused", problem["message"])
        elif result["resolution"] == "pending_review":
            report.held += 1
        else:
            report.imported += 1
            report.with_credentials += "memwarden:screened" in result["memory"].get("extensions", {})
