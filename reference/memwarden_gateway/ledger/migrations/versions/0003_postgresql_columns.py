"""Makes PostgreSQL's columns behave as SQLite's do. A store in SQLite is not changed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_TABLES = (
    *("meta", "catalog", "versions", "tombstones", "lineage", "retries", "owed", "tasks", "task_items"),
    *("audit_chains", "audit_events", "audit_tags", "content_blocks", "content_records", "content_postings"),
)
# Every id enters the store through one of these. Whatever passes fits each index that it may need later.
_IDS = {"catalog": "memory_id", "task_items": "memory_id", "lineage": "source_id || target_id"}


def upgrade() -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    inspector = sa.inspect(op.get_bind())
    for (_, table), columns in inspector.get_multi_columns(filter_names=_TABLES).items():
        # Text sorts by its bytes, whatever the server's locale.
        texts = [column["name"] for column in columns if isinstance(column["type"], sa.Text)]
        changes = [f'ALTER "{name}" TYPE text COLLATE "C"' for name in texts]
        for name in (column["name"] for column in columns):
            # Statistics are sampled values, which a purge could not reach, so only one thing is learnt from them:
            # that a tenant or a partition may be the whole table, and must not be scanned to find one row.
            is_wide = name == "tenant" or (table, name) == ("content_records", "partition")
            changes.append(f'ALTER "{name}" SET {"(n_distinct = 1)" if is_wide else "STATISTICS 0"}')
        op.execute(f"ALTER TABLE {table} {', '.join(changes)}")
    for table, ids in _IDS.items():
        op.create_check_constraint(f"{table}_key_fits_an_index", table, f"octet_length(tenant || {ids}) <= 2600")
