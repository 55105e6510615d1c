"""The ledger's main tables. The others are declared beside their statements.

A change to any table needs a migration; a test compares the two.
"""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, MetaData, Table, Text, text, true

metadata = MetaData()

# PostgreSQL's index entries hold about 2,700 bytes, and a character takes up to four.
LONGEST_INDEXED_CREATOR = 600
CREATOR_IS_INDEXED = f"length(tenant) + length(creator) <= {LONGEST_INDEXED_CREATOR}"


def key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, "tenant", *columns, sqlite_where=text(where), postgresql_where=text(where))


meta = Table("meta", metadata, key("name"), *required(Text, "value"))

catalog = Table(
    "catalog",
    metadata,
    key("tenant"),
    key("memory_id"),
    *required(BigInteger, "version", "first_sequence", "sequence", "size"),
    *required(Text, "state", "partition", "backend", "handle", "subject_kind", "subject_id"),
    *required(Text, "scope", "type", "sensitivity", "retention_policy", "source_kind", "creator", "writer"),
    *optional(Text, "writer_session", "writer_task", "bound_to", "superseded_by"),
    *required(BigInteger, "created_at", "updated_at", "stored_at"),
    *optional(BigInteger, "expires_at", "valid_from", "valid_to", "plain_until", "source_priority"),
    *optional(Double, "confidence"),
    *required(LargeBinary, "subject_hash", "source_hash", "body_hash", "statement_hash"),
    *optional(LargeBinary, "dedupe_hash", "slot_hash", "value_hash"),
    partial_index("catalog_by_statement", "statement_hash", where="state = 'active'"),
    partial_index("catalog_by_dedupe_key", "dedupe_hash", where="state = 'active' AND dedupe_hash IS NOT NULL"),
    partial_index("catalog_by_slot", "slot_hash", where="state = 'active' AND slot_hash IS NOT NULL"),
    partial_index("catalog_conditional", "partition", "plain_until", where="plain_until IS NOT NULL"),
    Index("catalog_by_creation", "tenant", "first_sequence", "memory_id", "partition"),
    Index("catalog_by_change", "tenant", "sequence", "memory_id", "partition"),
    Index("catalog_by_partition", "tenant", "partition", "sequence"),
    Index("catalog_by_subject", "tenant", "subject_hash", "memory_id"),
    Index("catalog_by_time", "tenant", "created_at", "memory_id"),
    partial_index("catalog_by_creator", "creator", "partition", where=CREATOR_IS_INDEXED),
)

marks = Table("marks", metadata, key("tenant"), key("memory_id"), *required(Boolean, "is_short_term", "is_pinned"))

versions = Table(
    "versions",
    metadata,
    key("tenant"),
    key("memory_id"),
    key("version", BigInteger),
    *required(Text, "partition", "backend", "handle", "writer"),
    *optional(Text, "writer_session", "writer_task", "bound_to"),
    *required(BigInteger, "stored_at"),
    *required(LargeBinary, "source_hash", "body_hash"),
    sqlite_with_rowid=False,
)

tombstones = Table(
    "tombstones",
    metadata,
    key("tenant"),
    key("memory_id"),
    key("sequence", BigInteger),
    *required(Text, "partition"),
    *required(LargeBinary, "subject_hash"),
    Column("is_purge", Boolean, nullable=False, server_default=true()),
    Index("tombstones_by_change", "tenant", "sequence", "memory_id"),
    Index("tombstones_by_partition", "tenant", "partition", "sequence"),
    sqlite_with_rowid=False,
)

lineage = Table(
    "lineage",
    metadata,
    key("tenant"),
    key("source_id"),
    key("relation"),
    key("target_id"),
    *required(BigInteger, "sequence"),
    *required(Boolean, "was_seen"),
    Index("lineage_by_target", "tenant", "target_id"),
    sqlite_with_rowid=False,
)

retries = Table(
    "retries",
    metadata,
    key("tenant"),
    key("key_hash", LargeBinary),
    key("sequence", BigInteger),
    *optional(LargeBinary, "body_hash"),
    *required(Text, "memory_id", "resolution"),
    *required(BigInteger, "expires_at"),
    Index("retries_by_memory", "tenant", "memory_id"),
    Index("retries_by_expiry", "expires_at"),
    sqlite_with_rowid=False,
)

owed = Table(
    "owed",
    metadata,
    key("tenant"),
    key("key"),
    *required(Text, "memory_id", "backend", "partition"),
    *optional(Text, "handle", "purge_of"),
    *required(Boolean, "is_removal"),
    *required(BigInteger, "due_at"),
    sqlite_with_rowid=False,
)

tasks = Table(
    "tasks",
    metadata,
    key("tenant"),
    key("task_id"),
    *required(Text, "operation", "status", "request_id", "credential", "role", "context", "options"),
    *required(BigInteger, "sequence", "progress", "total", "created_at", "updated_at", "expires_at"),
    *optional(BigInteger, "due_at"),
    *optional(Text, "lease", "result", "error", "message"),
    Index("tasks_by_id", "task_id", unique=True),
    Index("tasks_by_due_time", "due_at"),
    Index("tasks_by_expiry", "expires_at"),
)

task_items = Table(
    "task_items",
    metadata,
    key("tenant"),
    key("task_id"),
    key("place", BigInteger),
    *required(Text, "memory_id"),
    *required(LargeBinary, "subject_hash"),
    *optional(Text, "handle"),
    partial_index("task_items_queued", "memory_id", where="handle IS NOT NULL"),
)

chains = Table(
    "audit_chains", metadata, key("tenant"), *required(BigInteger, "sequence"), *required(LargeBinary, "hash")
)

events = Table(
    "audit_events",
    metadata,
    key("tenant"),
    key("sequence", BigInteger),
    *required(BigInteger, "recorded_at"),
    *required(Text, "header"),
    *optional(Text, "details"),
    *required(LargeBinary, "hash"),
)

tags = Table(
    "audit_tags",
    metadata,
    key("tenant"),
    key("tag", BigInteger),
    key("sequence", BigInteger),
    *required(Boolean, "is_direct"),
    sqlite_with_rowid=False,
)
