"""The ledger's tables as they are today. A change here needs a migration; a test compares the two."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, MetaData, Table, Text, text, true

metadata = MetaData()


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, "tenant", *columns, sqlite_where=text(where), postgresql_where=text(where))


meta = Table("meta", metadata, _key("name"), *_required(Text, "value"))

catalog = Table(
    "catalog",
    metadata,
    _key("tenant"),
    _key("memory_id"),
    *_required(BigInteger, "version", "first_sequence", "sequence", "size"),
    *_required(Text, "state", "partition", "backend", "handle", "subject_kind", "subject_id"),
    *_required(Text, "scope", "type", "sensitivity", "retention_policy", "source_kind", "creator", "writer"),
    *_optional(Text, "writer_session", "writer_task", "bound_to", "superseded_by"),
    *_required(BigInteger, "created_at", "updated_at", "stored_at"),
    *_optional(BigInteger, "expires_at", "valid_from", "valid_to", "plain_until", "source_priority"),
    *_optional(Double, "confidence"),
    *_required(LargeBinary, "subject_hash", "source_hash", "body_hash", "statement_hash"),
    *_optional(LargeBinary, "dedupe_hash", "slot_hash", "value_hash"),
    _partial_index("catalog_by_statement", "statement_hash", where="state = 'active'"),
    _partial_index("catalog_by_dedupe_key", "dedupe_hash", where="state = 'active' AND dedupe_hash IS NOT NULL"),
    _partial_index("catalog_by_slot", "slot_hash", where="state = 'active' AND slot_hash IS NOT NULL"),
    _partial_index("catalog_conditional", "partition", "plain_until", where="plain_until IS NOT NULL"),
    Index("catalog_by_creation", "tenant", "first_sequence", "memory_id", "partition"),
    Index("catalog_by_change", "tenant", "sequence", "memory_id", "partition"),
)

versions = Table(
    "versions",
    metadata,
    _key("tenant"),
    _key("memory_id"),
    _key("version", BigInteger),
    *_required(Text, "partition", "backend", "handle", "writer"),
    *_optional(Text, "writer_session", "writer_task"),
    *_required(BigInteger, "stored_at"),
    *_required(LargeBinary, "source_hash", "body_hash"),
    sqlite_with_rowid=False,
)

tombstones = Table(
    "tombstones",
    metadata,
    _key("tenant"),
    _key("memory_id"),
    _key("sequence", BigInteger),
    *_required(Text, "partition"),
    *_required(LargeBinary, "subject_hash"),
    Column("is_purge", Boolean, nullable=False, server_default=true()),
    Index("tombstones_by_change", "tenant", "sequence", "memory_id"),
    sqlite_with_rowid=False,
)

lineage = Table(
    "lineage",
    metadata,
    _key("tenant"),
    _key("source_id"),
    _key("relation"),
    _key("target_id"),
    *_required(BigInteger, "sequence"),
    *_required(Boolean, "was_seen"),
    Index("lineage_by_target", "tenant", "target_id"),
    sqlite_with_rowid=False,
)

retries = Table(
    "retries",
    metadata,
    _key("tenant"),
    _key("key_hash", LargeBinary),
    _key("sequence", BigInteger),
    *_optional(LargeBinary, "body_hash"),
    *_required(Text, "memory_id", "resolution"),
    *_required(BigInteger, "expires_at"),
    Index("retries_by_memory", "tenant", "memory_id"),
    Index("retries_by_expiry", "expires_at"),
    sqlite_with_rowid=False,
)

owed = Table(
    "owed",
    metadata,
    _key("tenant"),
    _key("key"),
    *_required(Text, "memory_id", "backend", "partition"),
    *_optional(Text, "handle", "purge_of"),
    *_required(Boolean, "is_removal"),
    *_required(BigInteger, "due_at"),
    sqlite_with_rowid=False,
)

tasks = Table(
    "tasks",
    metadata,
    _key("tenant"),
    _key("task_id"),
    *_required(Text, "operation", "status", "request_id", "credential", "role", "context", "options"),
    *_required(BigInteger, "sequence", "progress", "total", "created_at", "updated_at", "expires_at"),
    *_optional(BigInteger, "due_at"),
    *_optional(Text, "lease", "result", "error", "message"),
    Index("tasks_by_id", "task_id", unique=True),
    Index("tasks_by_due_time", "due_at"),
    Index("tasks_by_expiry", "expires_at"),
)

task_items = Table(
    "task_items",
    metadata,
    _key("tenant"),
    _key("task_id"),
    _key("place", BigInteger),
    *_required(Text, "memory_id"),
    *_required(LargeBinary, "subject_hash"),
    *_optional(Text, "handle"),
    _partial_index("task_items_queued", "memory_id", where="handle IS NOT NULL"),
)

chains = Table(
    "audit_chains", metadata, _key("tenant"), *_required(BigInteger, "sequence"), *_required(LargeBinary, "hash")
)

events = Table(
    "audit_events",
    metadata,
    _key("tenant"),
    _key("sequence", BigInteger),
    *_required(BigInteger, "recorded_at"),
    *_required(Text, "header"),
    *_optional(Text, "details"),
    *_required(LargeBinary, "hash"),
)

tags = Table(
    "audit_tags",
    metadata,
    _key("tenant"),
    _key("tag", BigInteger),
    _key("sequence", BigInteger),
    *_required(Boolean, "is_direct"),
    sqlite_with_rowid=False,
)
