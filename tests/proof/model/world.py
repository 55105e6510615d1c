"""What the model knows: callers, memories, and who is shown what. It is written from spec/, and imports no product."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
FOREVER = float("inf")
STATES = ["active", "expired", "revoked", "deleted"]
LABELS = ["public", "internal", "confidential", "restricted"]
DEDUPE_KEY, PRIORITY = "mgp:dedupe_key", "memwarden:source_priority"
PINNED, TIER, SUPERSEDED_BY = "memwarden:pinned", "memwarden:tier", "memwarden:superseded_by"
ALWAYS_PROMOTE, IMPORTANCE = "memwarden:always_promote", "memwarden:importance"
TENANTS = ["acme", "globex"]
IDS = [f"m{number}" for number in range(10)]
WORDS = ["quince", "walnut", "fennel"]
_FOR_THE_RECORD = ("ext/history", "ext/subject/export")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def instant(text):
    return (datetime.fromisoformat(text) - _EPOCH) // timedelta(microseconds=1)


def time_text(moment):
    return (_EPOCH + timedelta(microseconds=moment)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def subject_of(name):
    return {"kind": "agent" if name in ("scribe", "planner") else "user", "id": name}


def without_empty(memory):
    return {name: value for name, value in memory.items() if value not in ({}, [], None)}


@dataclass(frozen=True)
class Caller:
    tenant: str
    role: str
    subject: str
    agent: str
    session: str | None = None
    key: str | None = "tenant"
    """What its key is bound to: `tenant`, `subject` or `nothing`. None if it has no key."""

    @property
    def is_privileged(self):
        return self.role in ("admin", "reviewer") and self.key != "subject"

    @property
    def subjects(self):
        return {self.subject} if self.key == "subject" else {self.subject, self.agent}

    def reaches(self, record):
        return self.is_privileged or record.is_shared or record.subject in self.subjects

    def created(self, record):
        return self.key != "subject" and record.creator == self.agent

    def finds(self, record, across=None):
        is_in_session = self.is_privileged or record.session in (None, self.session)
        return is_in_session and (self.reaches(record) or (across == "own_writes" and self.created(record)))

    def changes(self, record):
        return self.is_privileged or record.subject in self.subjects or (record.is_shared and self.created(record))

    def mode(self, record, state, route):
        """The view that this caller gets of a memory in this state, by this route."""
        is_whole = {"active": True, "expired": route in ("search", "ext/find", "export", "sync", *_FOR_THE_RECORD)}.get(
            state, self.is_privileged and route in ("ext/find", "export", *_FOR_THE_RECORD)
        )
        if not is_whole:
            return "metadata_only"
        if self.is_privileged or (self.role != "agent" and not route.startswith("ext/")):
            return "raw"
        return {"confidential": "masked", "restricted": "metadata_only"}.get(record.label, "raw")


def operator(tenant):
    return Caller(tenant, "admin", "operator", "console", key="nothing")


def callers_of(tenant):
    return [
        Caller(tenant, "agent", "ana", "scribe", "s1", key=None),
        Caller(tenant, "agent", "ana", "planner", "s2"),
        Caller(tenant, "agent", "ana", "planner", "s1", key="subject"),
        Caller(tenant, "agent", "bo", "scribe", "s1"),
        Caller(tenant, "agent", "bo", "planner", key=None),
        Caller(tenant, "admin", "bo", "scribe", "s2", key="subject"),
        Caller(tenant, "reviewer", "operator", "console", "s1"),
        operator(tenant),
    ]


@dataclass(frozen=True)
class Record:
    memory: dict
    creator: str
    session: str | None
    stored_at: int
    state: str = "active"
    superseded_by: str | None = None
    earlier: tuple = ()
    """The record as it was at each earlier version."""
    change: int = 0

    id = property(lambda self: self.memory["memory_id"])
    subject = property(lambda self: self.memory["subject"]["id"])
    is_shared = property(lambda self: self.memory["scope"] == "org")
    home = property(lambda self: "shared" if self.is_shared else self.subject)
    kin = property(lambda self: (self.subject, self.memory["scope"]))
    label = property(lambda self: self.memory.get("sensitivity", "internal"))
    statement = property(lambda self: self.memory["content"]["statement"])
    slot = property(lambda self: self.memory["content"].get("fact_key"))
    retention = property(lambda self: self.memory.get("retention_policy"))
    confidence = property(lambda self: self.memory.get("confidence", 0.5))
    sources = property(lambda self: self.memory.get("derived_from", []))
    created_at = property(lambda self: instant(self.memory["created_at"]))
    updated_at = property(lambda self: instant(self.memory.get("updated_at", self.memory["created_at"])))
    start = property(lambda self: instant(self.memory["valid_from"]) if "valid_from" in self.memory else -FOREVER)
    end = property(lambda self: instant(self.memory["valid_to"]) if "valid_to" in self.memory else FOREVER)
    lapses_at = property(lambda self: self.created_at + self.memory.get("ttl_seconds", FOREVER) * SECOND)
    versions = property(lambda self: (*self.earlier, replace(self, earlier=())))
    lasts_until = property(lambda self: min(self.end, self.lapses_at))

    def mark(self, key, default=None):
        return self.memory.get("extensions", {}).get(key, default)

    def state_at(self, now):
        return "expired" if self.state == "active" and now >= self.lapses_at else self.state

    def holds_at(self, now):
        return self.state_at(now) == "active" and self.start <= now < self.end

    def view(self, mode):
        """The memory as a reply must have it, apart from `backend_ref` and empty fields."""
        memory, ours = self.memory, {SUPERSEDED_BY: self.superseded_by}
        if mode != "raw":
            masked = dict.fromkeys(memory["content"], "***")
            content = masked if mode == "masked" else {"statement": "semantic_fact metadata only"}
            memory = memory | {"content": content, "evidence": [], "evidence_refs": [], "extensions": {}}
        return without_empty(memory | {"extensions": memory.get("extensions", {}) | without_empty(ours)})


@dataclass
class Tenant:
    records: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    """For each derivative and source, whether a writer of the link could see the source."""
    graves: set = field(default_factory=set)
    """Each purged id, with the home that it had."""
    legal_holds: dict = field(default_factory=dict)
    """The subject or id that each hold covers."""
    changes: int = 0

    def copy(self):
        return Tenant(dict(self.records), dict(self.links), set(self.graves), dict(self.legal_holds), self.changes)
