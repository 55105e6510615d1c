"""What each merge strategy makes of an existing memory and an incoming one. These are pure functions of documents."""

import json
import sys
from typing import Any

from memwarden.protocol import Json, MergeHint

from ...clock import SECOND, parse_time
from ..content.extensions import CONFLICT_KEY, DEDUPE_KEY, PINNED, REINFORCEMENT, SOURCE_PRIORITY, TIER, marks_in
from .saving import SENSITIVITY_RANK

RESOLUTIONS = {
    "upsert": "replaced",
    "replace": "replaced",
    "merge": "merged",
    "dedupe": "deduped",
    "reinforce": "reinforced",
}
KEEP_CONTENT = ("dedupe", "reinforce")
MERGED_FIELDS = ("content", "extensions", "backend_ref")

_SUPPORT = ("evidence", "evidence_refs", "derived_from")
_KEYS = (DEDUPE_KEY, CONFLICT_KEY, SOURCE_PRIORITY, PINNED)
# Each unit of reinforcement removes a tenth of the remaining doubt.
_DOUBT_LEFT = 0.9


def deep_merge(base: Json, changes: Json) -> Json:
    merged = dict(base)
    for key, value in changes.items():
        both_are_objects = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = deep_merge(base[key], value) if both_are_objects else value
    return merged


def combine(existing: Json, incoming: Json, hint: MergeHint) -> Json:
    if hint.strategy in ("upsert", "replace"):
        result = dict(incoming)
    elif hint.strategy == "merge":
        result = _merged(existing, incoming)
    else:
        result = {**existing, **united_support(existing, incoming)}
        if incoming.get("confirmed_by_user"):
            result |= {"confirmed_by_user": True, "assertion_mode": "confirmed"}
    result["memory_id"] = existing["memory_id"]
    # Either side's keys still lead to the memory, and it is never less protected than either side asked.
    keys = {**_keys_of(incoming), **_keys_of(existing), **_keys_of(result)}
    is_short_term = [marks_in(each.get("extensions")).is_short_term for each in (result, existing, incoming)]
    if is_short_term[0] and not all(is_short_term):
        # Consolidation must not expire what either side wrote to be kept.
        keys[TIER] = "long_term"
    if keys:
        result["extensions"] = {**result.get("extensions", {}), **keys}
    label = max(_label(existing), _label(incoming), key=SENSITIVITY_RANK.__getitem__)
    if label != _label(result):
        result["sensitivity"] = label
    return _reinforced(result, existing, hint)


def _label(memory: Json) -> str:
    return str(memory.get("sensitivity", "internal"))


def _keys_of(memory: Json) -> Json:
    return {key: value for key, value in memory.get("extensions", {}).items() if key in _KEYS}


def _merged(existing: Json, incoming: Json) -> Json:
    result = {**existing, **{name: value for name, value in incoming.items() if name not in _SUPPORT}}
    result |= {name: deep_merge(existing.get(name, {}), incoming[name]) for name in MERGED_FIELDS if name in incoming}
    result |= united_support(existing, incoming)
    result["created_at"] = existing["created_at"]
    if "ttl_seconds" in incoming:
        # A TTL counts from `created_at`, and the incoming one was meant from its own.
        age = (parse_time(incoming["created_at"]) - parse_time(existing["created_at"])) // SECOND
        result["ttl_seconds"] = max(incoming["ttl_seconds"] + age, 0)
    return result


def united_support(existing: Json, incoming: Json) -> Json:
    united = {}
    for name in _SUPPORT:
        had = existing.get(name, [])
        # A memory is no evidence for itself, however often it is recalled and written back.
        known = {_identity(item) for item in had} | {_identity(existing["memory_id"])}
        fresh = {_identity(item): item for item in incoming.get(name, []) if _identity(item) not in known}
        added = [item for item in fresh.values() if not (name == "evidence" and item["ref"] == existing["memory_id"])]
        if added:
            united[name] = [*had, *added]
    return united


def _identity(item: Any) -> str:
    return json.dumps([item["kind"], item["ref"], item.get("excerpt")] if isinstance(item, dict) else item)


def _reinforced(result: Json, existing: Json, hint: MergeHint) -> Json:
    weight = hint.reinforcement_weight
    if weight is None:
        has_new_evidence = any(result.get(name) != existing.get(name) for name in ("evidence", "evidence_refs"))
        weight = 1.0 if hint.strategy == "reinforce" and has_new_evidence else 0.0
    if not weight:
        return result
    total = min(existing.get("extensions", {}).get(REINFORCEMENT, 0) + weight, sys.float_info.max)
    result["extensions"] = {**result.get("extensions", {}), REINFORCEMENT: total}
    if hint.strategy == "reinforce" and "confidence" in result:
        result["confidence"] = round(1 - (1 - result["confidence"]) * _DOUBT_LEFT**weight, 6)
    return result
