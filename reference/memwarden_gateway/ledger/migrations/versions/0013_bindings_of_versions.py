"""The session or task that each earlier version was bound to."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("versions", sa.Column("bound_to", sa.Text()))
    if op.get_bind().dialect.name == "postgresql":
        op.execute('ALTER TABLE versions ALTER bound_to TYPE text COLLATE "C", ALTER bound_to SET STATISTICS 0')
