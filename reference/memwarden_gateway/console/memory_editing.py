"""Editing a memory. The form holds content only if it was shown raw, so a mask cannot be stored."""

import json
from typing import Any, get_args

from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import Json
from memwarden.protocol._history import EDIT
from memwarden.protocol._memory import Sensitivity

from ..contract.problems import invalid
from .memory_lookup import Call, is_veiled, look_up, named_id, whole_number
from .rendering import pretty_json, url
from .visit import Visit


async def start(visit: Visit) -> Response:
    found = await look_up(visit, visit.call, named_id(visit))
    return _form(visit, found, _fields_of(found))


async def start_revealed(visit: Visit) -> Response:
    found = await look_up(visit, visit.reveal, named_id(visit))
    return _form(visit, found, {**_fields_of(found), "revealed": "yes"})


async def save(visit: Visit) -> Response:
    memory_id, typed = named_id(visit), dict(visit.form)
    call: Call = visit.reveal if "revealed" in typed else visit.call
    version = whole_number(visit, "version")
    try:
        saved = await call(
            EDIT, memory_id=memory_id, expected_version=version, content=_content(typed), patch=_labels(typed)
        )
    except MGPError as error:
        if error.status == 401:
            raise
        is_overtaken = error.details.get("reason") == "version_mismatch"
        found = await look_up(visit, call if is_overtaken else visit.call, memory_id)
        if is_overtaken:
            # The page shows the newer version, so to save again is to replace it knowingly.
            typed["version"] = str(found["version"])
        return _form(visit, found, typed, error, is_overtaken)
    said = "Nothing had changed." if saved["version"] == version else f"Saved as version {saved['version']}."
    return visit.redirect(url("/memories/show", id=memory_id), said)


def _form(
    visit: Visit, found: Json, fields: dict[str, str], error: MGPError | None = None, is_overtaken: bool = False
) -> Response:
    return visit.render(
        "memory_edit.html",
        status=error.status if error else 200,
        found=found,
        fields=fields,
        problem=error and error.message.removeprefix("payload."),
        is_overtaken=is_overtaken,
        is_veiled=is_veiled(found),
        sensitivities=get_args(Sensitivity),
    )


def _fields_of(found: Json) -> dict[str, str]:
    memory = found["memory"]
    sensitivity, confidence = memory.get("sensitivity", "internal"), str(memory.get("confidence", ""))
    fields = {"version": str(found["version"]), "sensitivity": sensitivity, "confidence": confidence}
    fields |= {"was_sensitivity": sensitivity, "was_confidence": confidence}
    if found["return_mode"] != "raw":
        return fields
    rest = dict(memory["content"])
    # A textarea would change a carriage return, which JSON spells out.
    if isinstance(statement := rest.get("statement"), str) and statement and "\r" not in statement:
        fields["statement"] = rest.pop("statement")
    if memory["type"] == "procedural_rule" and isinstance(rest.get("fsm"), dict):
        fields["machine"] = pretty_json(rest.pop("fsm"))
    return {**fields, "rest": pretty_json(rest)}


def _content(typed: dict[str, str]) -> Json | None:
    if "rest" not in typed:
        return None
    apart: Json = {"statement": typed["statement"]} if "statement" in typed else {}
    if typed.get("machine", "").strip():
        apart["fsm"] = _json_object("State machine", typed["machine"])
    rest = _json_object("Other content", typed["rest"].strip() or "{}")
    if twice := apart.keys() & rest.keys():
        raise invalid("Other content", f"must not hold {min(twice)}, which has a field of its own")
    return {**apart, **rest}


def _labels(typed: dict[str, str]) -> Json:
    """Only those that were changed, so that saving again after a conflict does not undo a label raised meanwhile."""
    changed = [name for name in ("sensitivity", "confidence") if typed.get(name) != typed.get(f"was_{name}")]
    labels: Json = {name: typed.get(name, "").strip() or None for name in changed}
    if labels.get("confidence"):
        try:
            labels["confidence"] = float(labels["confidence"])
        except ValueError:
            raise invalid("Confidence", "must be a number from 0 to 1") from None
    return labels


def _json_object(label: str, text: str) -> Json:
    try:
        value: Any = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise invalid(label, f"is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise invalid(label, "must be a JSON object")
    return value
