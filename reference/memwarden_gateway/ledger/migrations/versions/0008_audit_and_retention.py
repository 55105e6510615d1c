"""The tables that find audit events by decision and by time, filled from the events so far."""

import sqlalchemy as sa
from alembic import op

from memwarden_gateway.ledger.migrations.portable import create_table

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create_table(
        "audit_decisions",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "decision", "sequence"),
    )
    create_table(
        "audit_spans",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("last_sequence", sa.BigInteger(), nullable=False),
        sa.Column("earliest", sa.BigInteger(), nullable=False),
        sa.Column("latest", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "last_sequence"),
    )
    # Inside a JSON string a quote is escaped, so only the field itself can match.
    backfill = sa.text(
        "INSERT INTO audit_decisions SELECT tenant, :decision, sequence FROM audit_events WHERE header LIKE :pattern"
    )
    for decision in ("deny", "redact", "summarize"):
        op.execute(backfill.bindparams(decision=decision, pattern=f'%"decision":"{decision}"%'))
    op.execute(
        "INSERT INTO audit_spans SELECT tenant, max(sequence), min(recorded_at), max(recorded_at) FROM audit_events "
        "GROUP BY tenant, (sequence - 1) / 256 HAVING max(sequence) = max(sequence) / 256 * 256"
    )
