"""Runs SQLAlchemy Core statements straight on the driver.

Core spends several times the driver's own cost on each execution, so a statement is compiled once and reused.
"""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from pydantic_core import to_json
from sqlalchemy import ClauseElement, ColumnElement, Dialect, Insert, Table, bindparam, func, select
from sqlalchemy.dialects import sqlite

Row: TypeAlias = tuple[Any, ...]


class Statement:
    def __init__(self, clause: ClauseElement) -> None:
        self._clause = clause
        self._compiled: dict[str, tuple[str, dict[str, Any]]] = {}

    def compiled(self, dialect: Dialect) -> tuple[str, dict[str, Any]]:
        """Returns the SQL, and the values of the constants in it."""
        if dialect.name not in self._compiled:
            compiled = self._clause.compile(dialect=dialect)
            constants = {name: value for name, value in (compiled.params or {}).items() if value is not None}
            self._compiled[dialect.name] = (str(compiled), constants)
        return self._compiled[dialect.name]


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN` a list that is bound as one value (see `Session.listed`), so that the SQL never varies."""
    return column.in_(select(func.json_each(bindparam(name)).table_valued("value")))


def matching(table: Table, *names: str) -> list[ColumnElement[bool]]:
    """Compares each named column with the parameter of the same name."""
    return [table.c[name] == bindparam(name) for name in names]


def upsert(table: Table, *, adding: Iterable[str] = (), replacing: Iterable[str] = ()) -> Insert:
    """An insert that, where the key is taken, adds to or replaces the named columns. With none it does nothing."""
    insert = sqlite.insert(table)
    changes: dict[str, ColumnElement[Any]] = {name: table.c[name] + insert.excluded[name] for name in adding}
    changes |= {name: insert.excluded[name] for name in replacing}
    if not changes:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=changes)


class Session:
    """One connection, inside a transaction that the database manages."""

    def __init__(self, connection: Any, dialect: Dialect) -> None:
        self._connection = connection
        self._dialect = dialect

    def all(self, statement: Statement, **parameters: Any) -> list[Row]:
        rows: list[Row] = self._execute(statement, parameters).fetchall()
        return rows

    def first(self, statement: Statement, **parameters: Any) -> Row | None:
        rows = self._execute(statement, parameters).fetchall()
        return rows[0] if rows else None

    def run(self, statement: Statement, **parameters: Any) -> int:
        """Returns the number of rows changed."""
        changed: int = self._execute(statement, parameters).rowcount
        return changed

    def run_many(self, statement: Statement, rows: Iterable[Mapping[str, Any]]) -> None:
        sql, constants = statement.compiled(self._dialect)
        self._connection.executemany(sql, ({**constants, **row} for row in rows) if constants else rows)

    def listed(self, values: Iterable[str | int]) -> object:
        """The parameter for `among`."""
        return to_json(list(values)).decode()

    def _execute(self, statement: Statement, parameters: dict[str, Any]) -> Any:
        sql, constants = statement.compiled(self._dialect)
        return self._connection.execute(sql, {**constants, **parameters} if constants else parameters)
