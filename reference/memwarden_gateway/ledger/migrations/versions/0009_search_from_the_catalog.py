"""Drops the stored search index, and adds the indexes that tell a search what has changed in a partition."""

import sqlalchemy as sa
from alembic import op

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_index("catalog_by_partition", "catalog", ["tenant", "partition", "sequence"])
    op.create_index("tombstones_by_partition", "tombstones", ["tenant", "partition", "sequence"])
    op.drop_table("content_postings")
    op.drop_table("content_blocks")
    # The records are copied, since PostgreSQL would only hide a dropped column and keep its terms.
    op.drop_index("content_records_by_key")
    op.rename_table("content_records", "content_records_with_terms")
    create_table(
        "content_records",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("partition", "key", "memory_id", "body")),
        sa.PrimaryKeyConstraint("partition", "key", name="content_records_by_key"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # As before, the planner learns only that one partition may be the whole table.
        op.execute(
            "ALTER TABLE content_records ALTER partition SET STATISTICS -1, ALTER partition SET (n_distinct = 1)"
        )
    op.execute("INSERT INTO content_records SELECT partition, key, memory_id, body FROM content_records_with_terms")
    op.drop_table("content_records_with_terms")
