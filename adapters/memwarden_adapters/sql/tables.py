"""The tables of the SQL adapter. The ledger's migrations create them."""

from sqlalchemy import BigInteger, Column, Index, Integer, MetaData, Table, Text

metadata = MetaData()

# SQLite numbers rows by itself only in a column declared exactly INTEGER.
_Serial = BigInteger().with_variant(Integer, "sqlite")

# A partition's index is cut into blocks of a few dozen records. A write then touches the few pages of the newest
# block, however large the partition is, where one index for all of it would cost a page for every term.
blocks = Table(
    "content_blocks",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("partition", Text, nullable=False),
    Column("records", Integer, nullable=False),
    Column("total_length", BigInteger, nullable=False),
    Index("content_blocks_by_partition", "partition", "id"),
)

records = Table(
    "content_records",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("partition", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("block_id", BigInteger, nullable=False),
    Column("memory_id", Text, nullable=False),
    Column("length", Integer, nullable=False),
    Column("sequence", Text, nullable=False),
    # Which postings to delete with the record, whatever the analyser has become since.
    Column("terms", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("content_records_by_key", "partition", "key", unique=True),
)

postings = Table(
    "content_postings",
    metadata,
    Column("block_id", BigInteger, primary_key=True),
    Column("term", Text, primary_key=True),
    Column("record_id", BigInteger, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("length", Integer, nullable=False),
    sqlite_with_rowid=False,
)
