"""The indexes that tell a search what has changed in a partition."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_index("catalog_by_partition", "catalog", ["tenant", "partition", "sequence"])
    op.create_index("tombstones_by_partition", "tombstones", ["tenant", "partition", "sequence"])
