"""A small, clean file of each kind that a command reads."""

import json

from .world import ANA, THEN

TABLE = """\
statement,subject,type,created_at,ttl_seconds,confidence
"Åsa likes tea, not coffee",åsa,preference,2029-01-31T09:00:00Z,86400,0.8
Bo lives in 東京,bo,semantic_fact,2029-02-28T00:00:00Z,,1
"""
MEMORY = {
    **{"memory_id": "m-1", "subject": ANA, "scope": "user", "type": "preference", "created_at": THEN},
    **{"content": {"statement": "Åsa likes tea"}, "source": {"kind": "chat", "ref": "chat-1"}, "confidence": 0.8},
}
SETTINGS = {
    **{"port": 8123, "data_dir": "data", "policy": "strict", "log_level": "debug", "mcp_subject": "åsa"},
    **{
        "retention_purge_after": {"default": "365d"},
        "fusion": "weighted",
        "weights": {"cold": 0.5},
        "audit_log": "audit.jsonl",
    },
    "backends": {"warm": {"adapter": "sqlite"}, "cold": {"adapter": "file", "path": "cold"}},
    "routes": [{"to": "cold", "type": ["episodic_event"], "tenant": "acme"}, {"to": "warm", "mirrors": ["cold"]}],
}
POLICY = """\
// Åsa's rules; short ones.
@id("all") permit (principal, action, resource);
forbid (principal, action == Action::"purge", resource)
when { context.tenant == "a;b" };
"""
ENTRY = {
    **{"type": "gotcha", "msg": "Åsa's tea is hot", "ts": 1_861_920_000_000, "id": "amp_01HZZZZZZZZZZZZZZZZZZZZZZZ"},
    **{"file": "src/tea.py", "line": 3, "tags": ["tea"], "related": ["x"], "tool": "claude", "confidence": 0.5},
    "meta": {"subtype": "trap", "detailRef": "details.jsonl", "resolved": False, "agent": "a"},
}
MANIFEST = {
    **{"amp": "1.0", "project": "thé"},
    "config": {
        "maxEntries": 10,
        "inject": ["claude"],
        "injection": {"maxEntryChars": 9, "targets": ["NOTES.md"]},
        "rotation": {"archiveAfterDays": 3},
    },
}


def as_toml(table):
    return "".join(f"{json.dumps(key)} = {_inline(value)}\n" for key, value in table.items())


def _inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_inline(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
