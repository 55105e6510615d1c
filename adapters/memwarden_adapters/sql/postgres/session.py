"""A session on psycopg, where every statement is a round trip."""

from collections.abc import Iterable
from typing import Any

import psycopg
from psycopg.errors import CheckViolation
from sqlalchemy.dialects.postgresql.base import PGDialect

from ..base import KeyTooLong
from ..session import Row, Session, Statement

_DIALECT = PGDialect(paramstyle="format")  # type: ignore[no-untyped-call]


class PostgresSession(Session):
    """The only check constraints in a store are on the lengths of ids."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        # One cursor serves every statement, since a new one looks up its converters again.
        super().__init__(connection.cursor(), _DIALECT)

    def run_many(self, statement: Statement, rows: Iterable[Row]) -> None:
        sql, listed = statement.compiled(_DIALECT).sql, list(rows)
        try:
            if len(listed) > 1:
                self._connection.executemany(sql, listed)
            elif listed:
                self._connection.execute(sql, listed[0])
        except CheckViolation:
            raise KeyTooLong from None

    def _execute(self, statement: Statement, parameters: dict[str, Any]) -> Any:
        try:
            return super()._execute(statement, parameters)
        except CheckViolation:
            raise KeyTooLong from None
