"""The tables of the SQL adapter. The ledger's migrations create them."""

from sqlalchemy import BigInteger, Column, Index, Integer, MetaData, Table, Text

metadata = MetaData()

# SQLite numbers rows by itself only in a column declared exactly INTEGER.
_Serial = BigInteger().with_variant(Integer, "sqlite")

partitions = Table(
    "content_partitions",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("records", BigInteger, nullable=False),
    Column("total_length", BigInteger, nullable=False),
)

records = Table(
    "content_records",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("partition_id", BigInteger, nullable=False),
    Column("key", Text, nullable=False),
    Column("memory_id", Text, nullable=False),
    Column("length", Integer, nullable=False),
    Column("sequence", Text, nullable=False),
    # Which postings to delete with the record, whatever the analyser has become since.
    Column("terms", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("content_records_by_key", "partition_id", "key", unique=True),
)

postings = Table(
    "content_postings",
    metadata,
    Column("partition_id", BigInteger, primary_key=True),
    Column("term", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("length", Integer, nullable=False),
    sqlite_with_rowid=False,
)
