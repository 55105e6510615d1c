"""Requests that are held for review."""

import sqlalchemy as sa
from alembic import op

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    required = ("status", "operation", "memory_id", "cause", "request_id", "credential", "role", "bindings", "context")
    optional = ("reason", "effective_at", "handle", "decided_by", "decision_reason")
    create_table(
        "reviews",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("tenant", "review_id")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in required),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("sequence", "created_at")),
        *(sa.Column(name, sa.LargeBinary(), nullable=False) for name in ("subject_hash", "acting_hash", "base_hash")),
        *(sa.Column(name, sa.LargeBinary()) for name in ("request_hash", "retry_key_hash", "retry_body_hash")),
        *(sa.Column(name, sa.Text()) for name in optional),
        sa.Column("decided_at", sa.BigInteger()),
    )
    op.create_index("reviews_by_status", "reviews", ["tenant", "status", "sequence"])
    op.create_index("reviews_by_request", "reviews", ["tenant", "request_hash"])
    create_table(
        "review_ties",
        sa.Column("tenant", sa.Text(), primary_key=True),
        sa.Column("memory_hash", sa.LargeBinary(), primary_key=True),
        sa.Column("review_id", sa.Text(), primary_key=True),
    )
    op.create_index("review_ties_by_review", "review_ties", ["tenant", "review_id"])
