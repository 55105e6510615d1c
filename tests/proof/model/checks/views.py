"""Holds each memory in a reply to the view that its caller must get."""

import json
import re

from ..world import WORDS, without_empty

MODES = ["raw", "masked", "metadata_only"]
SECRET = r"secret[0-9]+x"

_CONTENT = re.compile("|".join([SECRET, *WORDS]))


def content_in(value):
    return set(_CONTENT.findall(json.dumps(value)))


def bare(memory):
    return without_empty(memory | {"backend_ref": None})


def views_in(call):
    """Each memory in a reply, with its return mode. Of a history, the richest version."""
    data = call.data or {}
    if call.route == "ext/history":
        versions = [(each["view"]["memory"], each["view"]["return_mode"]) for each in data.get("versions", [])]
        return sorted(versions, key=lambda view: MODES.index(view[1]))[:1]
    memories = [each["memory"] for each in data.get("results", [data]) if "memory" in each] + data.get("memories", [])
    return [(memory, memory["backend_ref"].get("policy_view", "raw")) for memory in memories]


def check_views(call, records, now):
    """The reply shows each of its memories exactly as this caller must see it, and has no other content anywhere."""
    allowed = set()
    for memory, mode in views_in(call):
        record = records[memory["memory_id"]]
        state = record.state_at(now)
        assert (memory["backend_ref"]["mgp_state"], mode) == (state, call.caller.mode(record, state, call.route)), call
        assert bare(memory) == record.view(mode), call
        allowed |= content_in(record.view(mode))
    rest = {name: value for name, value in (call.data or {}).items() if name != "effective_intent"}
    assert content_in([rest, call.error]) <= allowed, call
    for result in rest.get("results", ()):
        assert "memory" not in result or content_in(result) <= content_in(result["memory"]), call


def ids_in(calls):
    assert all(call.status == 200 for call in calls), calls
    return [memory["memory_id"] for call in calls for memory, _ in views_in(call)]
