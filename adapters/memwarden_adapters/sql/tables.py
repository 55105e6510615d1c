"""The table of the SQL adapter. The ledger's migrations create it."""

from sqlalchemy import Column, MetaData, Table, Text

metadata = MetaData()

records = Table(
    "content_records",
    metadata,
    Column("partition", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("memory_id", Text, nullable=False),
    Column("body", Text, nullable=False),
)
