"""The graph's tables. A change here needs a new format."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, MetaData, Table, Text

metadata = MetaData()

blocks = Table(
    "content_blocks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("partition", Text, nullable=False),
    Column("is_sealed", Boolean, nullable=False),
    Column("records", Integer, nullable=False),
    Column("total_length", BigInteger, nullable=False),
    Index("content_blocks_by_partition", "partition", "is_sealed"),
)

# With the columns of the SQL adapter's table, and under its name, so that the same statements read both.
records = Table(
    "content_records",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("partition", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("block_id", BigInteger, nullable=False),
    Column("memory_id", Text, nullable=False),
    Column("length", Integer, nullable=False),
    Column("sequence", Text, nullable=False),
    # A JSON object: how often each term occurs.
    Column("counts", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("content_records_by_key", "partition", "key", unique=True),
    Index("content_records_by_block", "block_id"),
)

postings = Table(
    "content_postings",
    metadata,
    Column("block_id", BigInteger, primary_key=True),
    Column("term", Text, primary_key=True),
    # "[record,count,length]," for each record of the block that holds the term.
    Column("entries", Text, nullable=False),
    sqlite_with_rowid=False,
)

nodes = Table(
    "graph_nodes",
    metadata,
    Column("partition", Text, primary_key=True),
    Column("node", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Index("graph_nodes_by_key", "key"),
    sqlite_with_rowid=False,
)
