"""Which memories are short-term or pinned, and indexes for listing by time and by creator."""

import sqlalchemy as sa
from alembic import op

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    create_table(
        "marks",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "memory_id")),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("is_short_term", "is_pinned")),
    )
    op.create_index("catalog_by_time", "catalog", ["tenant", "created_at", "memory_id"])
    fits = sa.text("length(tenant) + length(creator) <= 600")
    columns = ["tenant", "creator", "partition"]
    op.create_index("catalog_by_creator", "catalog", columns, sqlite_where=fits, postgresql_where=fits)
