"""The vectors of served memories, and how far each tenant has been indexed."""

import sqlalchemy as sa

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    create_table(
        "vectors",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "memory_id")),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("body_hash", sa.LargeBinary(), nullable=False),
        sa.Column("vector", sa.LargeBinary().with_variant(sa.ARRAY(sa.REAL()), "postgresql"), nullable=False),
    )
    create_table(
        "vector_progress",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "basis")),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
    )
