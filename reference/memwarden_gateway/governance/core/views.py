"""The one function that turns a stored memory and a decision into what a caller sees."""

from typing import Any

from pydantic import ConfigDict

from memwarden.protocol import AccessDecision, Json, Memory, ReturnMode, View, WireModel

from ...ledger.memories.catalog import Entry
from ..content.extensions import DATA_ZONE, SCREENED, SCREENED_FIELDS, SUPERSEDED_BY
from ..content.texts import prompt_text, text_at

MASK = "***"
# An allow-list, so that a field added to MGP later starts out hidden.
_LABELS = {
    *("memory_id", "subject", "scope", "type", "source", "created_at", "updated_at", "confidence", "sensitivity"),
    *("retention_policy", "ttl_seconds", "assertion_mode", "asserted_by", "confirmed_by_user", "derived_from"),
    *("valid_from", "valid_to"),
}
_HIDDEN = ["content", "evidence", "evidence_refs", "extensions"]
_CREDENTIALS_REPLACED = "Credentials were replaced before this memory was stored."


class Rendered(WireModel):
    """A reply that is already in its wire form. A model for each memory of a page costs more than ranking."""

    model_config = ConfigDict(extra="allow")


def present(
    memory: Memory,
    entry: Entry,
    decision: AccessDecision,
    now: int,
    adapter: str,
    *,
    if_expired: bool,
    if_withdrawn: bool,
) -> View:
    """`render`, from a model to a model."""
    values = vars(memory)
    fields = {name: values[name] for name in memory.model_fields_set}
    return View(**render(fields, entry, decision, now, adapter, if_expired=if_expired, if_withdrawn=if_withdrawn))


def render(
    memory: Json,
    entry: Entry,
    decision: AccessDecision,
    now: int,
    adapter: str,
    *,
    if_expired: bool,
    if_withdrawn: bool,
) -> Json:
    """The fields of a `View`."""
    state = entry.state_at(now)
    mode: ReturnMode = "metadata_only" if decision.decision == "deny" else decision.return_mode
    reason = decision.reason_code
    if state != "active" and not (if_expired if state == "expired" else if_withdrawn):
        mode, reason = "metadata_only", f"memory_{state}"
    if mode == "summary" and not text_at(memory["content"], "summary"):
        mode = "metadata_only"

    place = {"tenant_id": entry.tenant, "adapter": adapter, "mgp_state": state}
    ours = {SUPERSEDED_BY: entry.superseded_by} if entry.superseded_by else {}
    extensions = memory.get("extensions") or {}
    screened = extensions.get(SCREENED)
    redaction: Json = {"policy_view": mode}
    if mode == "raw":
        shown = {**memory, "backend_ref": {**(memory.get("backend_ref") or {}), **place}}
        shown["backend_ref"].pop(DATA_ZONE, None)
        if ours:
            shown["extensions"] = extensions | ours
        if screened:
            fields = [field for field in SCREENED_FIELDS if any(field in each for each in screened.values())]
            redaction |= {"reason_code": "credentials_replaced", "transformed_fields": fields}
    else:
        shown = {
            **{name: value for name, value in memory.items() if name in _LABELS},
            "content": _reduced_content(memory["type"], memory["content"], mode),
            "evidence": [],
            "evidence_refs": [],
            "extensions": ours,
            "backend_ref": {**place, "policy_view": mode},
        }
        redaction["reason_code"] = reason
        redaction["masked_fields" if mode == "masked" else "transformed_fields"] = _HIDDEN
        redaction["summary_generated"] = mode == "summary"
    if screened and (mode == "raw" or state == "active"):
        redaction["explanation"] = _CREDENTIALS_REPLACED
    text = prompt_text(shown["content"])
    return {"memory": shown, "return_mode": mode, "redaction_info": redaction, "consumable_text": text}


def _reduced_content(memory_type: str, content: Json, mode: ReturnMode) -> Json:
    if mode == "summary":
        return {"statement": content["summary"], "summary": content["summary"]}
    if mode == "metadata_only":
        return {"statement": f"{memory_type} metadata only"}
    masked: Json = _masked(content)
    # The schema wants distinct keywords and real dates.
    if isinstance(masked.get("keywords"), list):
        masked["keywords"] = masked["keywords"][:1]
    # Even a machine's shape says how many states and transitions it has.
    if memory_type == "procedural_rule" and masked.get("fsm"):
        masked["fsm"] = MASK
    if memory_type == "relationship":
        masked.pop("valid_from", None)
        masked.pop("valid_to", None)
    return masked


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_masked(child) for child in value]
    return None if value is None else MASK
