"""Legal holds, erasures, and the index that finds a subject's memories."""

import sqlalchemy as sa
from alembic import op

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_index("catalog_by_subject", "catalog", ["tenant", "subject_hash", "memory_id"])
    create_table(
        "legal_holds",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "hold_id")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("covers", "reason", "credential")),
        *(sa.Column(name, sa.Text()) for name in ("subject_kind", "subject_id", "memory_id")),
        sa.Column("placed_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("legal_holds_by_cover", "legal_holds", ["tenant", "covers"])
    create_table(
        "erasures",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "handle")),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("hidden_at", "blanked_to")),
        sa.Column("counts", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("work", "scrub")),
        sa.Column("due_at", sa.BigInteger()),
    )
    op.create_index("erasures_by_due_time", "erasures", ["due_at"])
    op.create_index("erasures_by_scrub", "erasures", ["scrub"])
