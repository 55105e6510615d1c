"""Replaces the credentials in a memory, and notes in the memory that it has."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from pydantic_core import to_json

from memwarden.protocol import Json, Memory

from ....ledger.hashing import Hasher
from ...content.extensions import CONFLICT_KEY, DEDUPE_KEY, SCREENED, SCREENED_FIELDS
from .credentials import PLACEHOLDER, may_hold_credential, without_credentials

# Two of these that differ only in a credential must stay different, or one memory would swallow the other.
_MATCHED_ON = {"content": ("fact_key", "preference_key"), "extensions": (DEDUPE_KEY, CONFLICT_KEY)}


def flattened(memory: Memory) -> bytes:
    """All that is screened, as JSON. It is shorter than the memory's stored form."""
    evidence = [(item.ref, item.evidence_id, item.excerpt, item.metadata) for item in memory.evidence or ()]
    texts = (memory.content, memory.source.ref, evidence, memory.evidence_refs, memory.extensions, memory.backend_ref)
    return to_json(texts)


def replace_credentials(memory: Memory, flat: bytes, hasher: Hasher) -> Memory:
    """Gives the same memory back if there is nothing to replace, so screening twice is screening once."""
    was_screened = SCREENED in (memory.extensions or ())
    if not (was_screened or may_hold_credential(flat)):
        return memory
    given = screened_fields(memory)
    clean: Json = _cleaned(given, "")
    if clean == given and not was_screened:
        return memory
    for field, names in _MATCHED_ON.items():
        for name in names:
            if isinstance(key := given.get(field, {}).get(name), str):
                clean[field][name] = matchable_key(key, hasher)
    keywords = clean["content"].get("keywords")
    if isinstance(keywords, list) and keywords != given["content"]["keywords"]:
        clean["content"]["keywords"] = list({to_json(keyword): keyword for keyword in keywords}.values())
    if note := _note(clean):
        clean["extensions"] = {**clean.get("extensions", {}), SCREENED: note}
    return Memory.model_validate({**memory.to_wire(), **clean})


def matchable_key(key: str, hasher: Hasher) -> str:
    clean = without_credentials(key)
    return key if clean == key else f"{clean} #{hasher.digest('screened', key).hex()[:8]}"


def screened_fields(memory: Memory) -> Json:
    fields = memory.model_dump(include=set(SCREENED_FIELDS), exclude_unset=True)
    fields.get("extensions", {}).pop(SCREENED, None)
    return fields


def texts_in(value: Any) -> Iterator[str]:
    """Keys as well as values."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from texts_in(child)


def _cleaned(value: Any, name: str) -> Any:
    if isinstance(value, str):
        return without_credentials(value, name) if may_hold_credential(f"{name} {value}".encode()) else value
    if isinstance(value, list):
        return [_cleaned(child, name) for child in value]
    if isinstance(value, dict):
        rename = _renamer(value)
        return {(clean := rename(key)): _cleaned(child, clean) for key, child in value.items()}
    return value


def _renamer(fields: Json) -> Callable[[str], str]:
    """Keys that would become equal are numbered, so that no value is lost."""
    taken, numbers = set(fields), count(2)

    def rename(key: str) -> str:
        name = clean = without_credentials(key)
        if clean != key:
            while name in taken:
                name = f"{clean} #{next(numbers)}"
            taken.add(name)
        return name

    return rename


def _note(fields: Json) -> dict[str, list[str]]:
    """Which fields hold each kind of placeholder. It is read from the text, so it stays true after a patch."""
    note: dict[str, list[str]] = {}
    for field in SCREENED_FIELDS:
        for kind in sorted(set(PLACEHOLDER.findall("\n".join(texts_in(fields.get(field)))))):
            note.setdefault(kind, []).append(field)
    return note
