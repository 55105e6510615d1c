"""API keys."""

import sqlalchemy as sa
from alembic import op

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    create_table(
        "api_keys",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("tenant", "key_id", "role", "created_by")),
        sa.Column("secret_hash", sa.LargeBinary(), nullable=False),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("sequence", "created_at")),
        *(sa.Column(name, sa.Text()) for name in ("name", "agent", "subject_kind", "subject_id")),
        sa.Column("subject_hash", sa.LargeBinary()),
        *(sa.Column(name, sa.BigInteger()) for name in ("requests_per_minute", "expires_at", "revoked_at")),
        sa.PrimaryKeyConstraint("tenant", "key_id"),
    )
    op.create_index("api_keys_by_secret", "api_keys", ["secret_hash"], unique=True)
    op.create_index("api_keys_by_creation", "api_keys", ["tenant", "sequence"])
