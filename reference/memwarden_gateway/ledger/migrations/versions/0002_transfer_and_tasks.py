"""The orders in which export and sync read the catalog, and background tasks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("catalog_by_creation", "catalog", ["tenant", "first_sequence", "memory_id", "partition"])
    op.create_index("catalog_by_change", "catalog", ["tenant", "sequence", "memory_id", "partition"])
    op.add_column("tombstones", sa.Column("is_purge", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.create_index("tombstones_by_change", "tombstones", ["tenant", "sequence", "memory_id"])
    op.create_table(
        "tasks",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("operation", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("credential", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("progress", sa.BigInteger(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("message", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("tenant", "task_id"),
    )
    op.create_index("tasks_by_id", "tasks", ["task_id"], unique=True)
    op.create_index("tasks_by_due_time", "tasks", ["due_at"])
    op.create_index("tasks_by_expiry", "tasks", ["expires_at"])
    op.create_table(
        "task_items",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("subject_hash", sa.LargeBinary(), nullable=False),
        sa.Column("handle", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("tenant", "task_id", "place"),
    )
    op.create_index(
        "task_items_queued",
        "task_items",
        ["tenant", "memory_id"],
        sqlite_where=sa.text("handle IS NOT NULL"),
        postgresql_where=sa.text("handle IS NOT NULL"),
    )
