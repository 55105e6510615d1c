"""For migrations to call. Released ones do, so what this does must never change."""

import sqlalchemy as sa
from alembic import op


def create_table(name: str, *parts: sa.schema.SchemaItem) -> None:
    """On PostgreSQL its text sorts by bytes, and the planner samples none of it, as with the first tables."""
    table = op.create_table(name, *parts)
    if op.get_bind().dialect.name == "postgresql":
        texts = [f'ALTER "{c.name}" TYPE text COLLATE "C"' for c in table.c if isinstance(c.type, sa.Text)]
        samples = [
            f'ALTER "{c.name}" SET {"(n_distinct = 1)" if c.name == "tenant" else "STATISTICS 0"}' for c in table.c
        ]
        op.execute(f"ALTER TABLE {name} {', '.join(texts + samples)}")
