"""The foreign records that have been adopted, and the places in which they are searched for."""

import sqlalchemy as sa

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    create_table(
        "adoptions", sa.Column("record", sa.Text(), primary_key=True), sa.Column("tenant", sa.Text(), nullable=False)
    )
    create_table(
        "adopted_places", *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "partition", "place"))
    )
