"""The lines of a project's entry files and detail stores."""

import re
from dataclasses import dataclass, field

from memwarden.protocol import Json

from .entries import UnreadableError, parse_object, read_entry
from .folder import FOLDER, Folder, FolderError
from .ids import well_formed

SHARED_DETAILS, LOCAL_DETAILS = "details.jsonl", "details.local.jsonl"
DETAIL_STORES = (SHARED_DETAILS, LOCAL_DETAILS)

_IS_DETAIL_FILE = re.compile(r"details/[\w-][\w.-]{0,200}\.md").fullmatch


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str
    value: Json | None = None
    """An entry or a detail. Without one, the remark says why, unless the line is blank."""
    remarks: list[str] = field(default_factory=list)


def entry_lines(folder: Folder, name: str) -> list[Line]:
    return [_read(name, number, text, is_detail=False) for number, text in enumerate(folder.lines(name), 1)]


def detail_lines(folder: Folder, store: str) -> list[Line]:
    name = f"{FOLDER}/{store}"
    return [_read(name, number, text, is_detail=True) for number, text in enumerate(folder.lines(name), 1)]


def is_detail_ref(ref: object) -> bool:
    return ref in DETAIL_STORES or (isinstance(ref, str) and bool(_IS_DETAIL_FILE(ref)))


def detail_file(entry: Json) -> str:
    """Where the entry's detail would be in the older form, a file each."""
    ref = entry.get("meta", {}).get("detailRef")
    return f"{FOLDER}/{ref}" if isinstance(ref, str) and _IS_DETAIL_FILE(ref) else f"{FOLDER}/details/{entry['id']}.md"


def detail_of(folder: Folder, entry: Json, stores: dict[str, dict[str, str]]) -> tuple[str | None, str]:
    """The body, and the store that it belongs in. `stores` has the bodies by store and id."""
    ref = entry.get("meta", {}).get("detailRef")
    if ref and not is_detail_ref(ref):
        raise FolderError("meta.detailRef names no detail store")
    for store in sorted(DETAIL_STORES, key=lambda store: store != ref):
        if body := stores[store].get(entry["id"]):
            return body, store
    body = folder.text(name := detail_file(entry))
    if re.search("[\ud800-\udfff]", body):
        raise FolderError(f"{name} is not UTF-8 text")
    return body or None, LOCAL_DETAILS if ref == LOCAL_DETAILS else SHARED_DETAILS


def _read(name: str, number: int, text: str, *, is_detail: bool) -> Line:
    # Joining files leaves byte order marks in the middle.
    if not (bare := text.lstrip("\ufeff").strip()):
        return Line(name, number, text)
    try:
        given = parse_object(bare)
        if not is_detail:
            return Line(name, number, text, *read_entry(given))
        if not (isinstance(given.get("id"), str) and isinstance(given.get("body"), str)):
            raise UnreadableError("a detail needs an id and a body")
        return Line(name, number, text, given | {"id": well_formed(given["id"])})
    except UnreadableError as error:
        return Line(name, number, text, None, [str(error)])
