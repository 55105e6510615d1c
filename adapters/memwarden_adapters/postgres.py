"""The `postgres` adapter: the SQL adapter's table, in a ledger that is kept in PostgreSQL."""

from .interface import Description
from .sql.adapter import SqlAdapter
from .sql.postgres import database  # noqa: F401  (so that loading the adapter shows a missing extra)


class PostgresAdapter(SqlAdapter):
    def describe(self) -> Description:
        return Description(backend_kind="postgresql", has_search=False)
