"""Turns an entry into a memory, and any memory into an entry."""

from dataclasses import dataclass
from datetime import datetime

from memwarden._requests import without_none
from memwarden.protocol import Json

from .entries import LONGEST_MESSAGE, TOOLS, TYPES, is_bookmark, moment_of, optional_fields, real_type, shortened
from .ids import derived_entry_id, memory_id_of, well_formed
from .reading import LOCAL_DETAILS, SHARED_DETAILS, is_detail_ref

FORMAT = 1
PREFIX = "aimemory:"
META = f"{PREFIX}meta"
OURS = "memwarden"
_IN_EXTENSIONS = ("id", "type", "file", "line", "function", "related", "source", "session", "tool", "meta")
_MEMORY_TYPES = {
    **dict.fromkeys(("gotcha", "pattern"), "procedural_rule"),
    **dict.fromkeys(("attempt", "detection"), "episodic_event"),
    "preference": "preference",
}


@dataclass(frozen=True)
class Known:
    """An entry that the gateway holds."""

    entry: Json
    detail: str | None
    is_personal: bool
    is_raw: bool
    origin: str

    @property
    def detail_store(self) -> str:
        is_local = self.is_personal or self.entry.get("meta", {}).get("detailRef") == LOCAL_DETAILS
        return LOCAL_DETAILS if is_local else SHARED_DETAILS

    def strictly(self) -> tuple[Json, str | None]:
        """The entry and its detail as a file may hold them. The whole of a long message goes in the detail."""
        entry, detail = dict(self.entry), self.detail
        if len(message := entry["msg"]) > LONGEST_MESSAGE:
            entry["msg"] = shortened(message, LONGEST_MESSAGE)
            detail = f"{message}\n\n{detail}" if detail else message
        if detail:
            entry["meta"] = entry.get("meta", {}) | {"detailRef": self.detail_store}
        return entry, detail


def to_memory(entry: Json, detail: str | None, subject: Json, source: Json) -> Json:
    return without_none(
        memory_id=memory_id_of(subject, entry["id"]),
        subject=subject,
        scope="user" if real_type(entry) == "preference" else "shared_team",
        type=_memory_type(entry),
        content=without_none(statement=entry["msg"], keywords=entry.get("tags"), detail=detail),
        source=source,
        created_at=moment_of(entry["ts"]).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        confidence=entry.get("confidence"),
        assertion_mode="imported" if source["kind"] == "document" else "asserted",
        extensions={f"{PREFIX}format": FORMAT, **{PREFIX + n: entry[n] for n in _IN_EXTENSIONS if n in entry}},
    )


def _memory_type(entry: Json) -> str:
    return _MEMORY_TYPES.get(real_type(entry), "checkpoint_pointer" if is_bookmark(entry) else "semantic_fact")


def from_view(view: Json) -> Known:
    """Anyone may have written the extensions, so they are read as leniently as a file."""
    memory, is_raw = view["memory"], view["return_mode"] == "raw"
    content, extensions = memory["content"] if is_raw else {}, memory.get("extensions", {})
    given = {name: extensions.get(PREFIX + name) for name in _IN_EXTENSIONS}
    fields, _ = optional_fields(given | {"tags": content.get("keywords"), "confidence": memory.get("confidence")})
    ts = max(0, round(datetime.fromisoformat(memory["created_at"].upper()).timestamp() * 1000))
    kind, meta = given["type"], dict(fields.pop("meta", {}))
    if kind not in TYPES:
        kind = "pattern" if memory["type"] == "procedural_rule" else "note"
    if memory["type"] == "preference":
        kind, meta["subtype"] = "note", "preference"
    elif memory["type"] == "checkpoint_pointer" and "bookmark" not in fields.get("tags", ()):
        fields["tags"] = [*fields.get("tags", ()), "bookmark"]
    if fields.get("tool", "other") not in TOOLS:
        fields["tool"] = "other"
    entry_id = well_formed(str(given["id"]))
    if memory_id_of(memory["subject"], entry_id) != memory["memory_id"]:
        entry_id = derived_entry_id(ts, memory["memory_id"])
        meta[OURS] = {"format": FORMAT, "memory_id": memory["memory_id"]}
    if screened := extensions.get("memwarden:screened"):
        earlier = meta["redacted"] if isinstance(meta.get("redacted"), list) else []
        meta["redacted"] = earlier + [each for each in screened if each not in earlier]
    if not is_detail_ref(meta.get("detailRef")):
        meta.pop("detailRef", None)
    message = view["consumable_text"] if is_raw else f"[{view['return_mode']}] {view['consumable_text']}"
    entry = {"type": kind, "msg": message, "ts": ts, "id": entry_id, **fields, **({"meta": meta} if meta else {})}
    detail = content["detail"] if isinstance(content.get("detail"), str) else None
    return Known(entry, detail, memory["scope"] == "user", is_raw, memory["source"]["ref"])


def exported_from(entry: Json) -> str | None:
    """The id of the memory from elsewhere that this entry is a copy of. The entry's own id vouches for it."""
    ours = entry.get("meta", {}).get(OURS)
    memory_id = ours.get("memory_id") if isinstance(ours, dict) else None
    return (
        memory_id
        if memory_id and isinstance(memory_id, str) and derived_entry_id(entry["ts"], memory_id) == entry["id"]
        else None
    )
