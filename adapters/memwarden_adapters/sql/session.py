"""Runs SQLAlchemy Core statements straight on the driver.

Core spends several times the driver's own cost on each execution, so a statement is compiled once and reused.
"""

from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from pydantic_core import to_json
from sqlalchemy import ClauseElement, ColumnElement, Dialect, Insert, Table, bindparam, func, select
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row: TypeAlias = tuple[Any, ...]


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    in_order: Callable[[Mapping[str, Any]], Row]
    """Picks the parameters by name, in the order of their placeholders."""


class Statement:
    def __init__(self, clause: ClauseElement) -> None:
        self._clause = clause
        self._compiled: dict[Dialect, _Compiled] = {}

    def compiled(self, dialect: Dialect) -> _Compiled:
        return self._compiled.get(dialect) or self._compiled.setdefault(dialect, self._compile(dialect))

    def _compile(self, dialect: Dialect) -> _Compiled:
        compiled: Any = self._clause.compile(dialect=dialect)
        constants = {name: value for name, value in compiled.params.items() if value is not None}
        names = compiled.positiontup
        in_order = itemgetter(*names) if len(names) > 1 else lambda given: tuple(given[name] for name in names)
        return _Compiled(str(compiled), constants, in_order)


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _among_in_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, listed = element.clauses
    return f"({compiler.process(column.in_(select(func.json_each(listed).table_valued('value'))), **options)})"


@compiles(_Among, "postgresql")
def _among_in_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, listed = element.clauses
    kind = column.type.compile(compiler.dialect)
    values = f"ARRAY(SELECT json_array_elements_text({compiler.process(listed, **options)})::{kind})"
    return f"({compiler.process(column, **options)} = ANY({values}))"


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN` a list that is bound as one value (see `Session.listed`), so that the SQL never varies."""
    return _Among(column, bindparam(name))


def matching(table: Table, *names: str) -> list[ColumnElement[bool]]:
    """Compares each named column with the parameter of the same name."""
    return [table.c[name] == bindparam(name) for name in names]


def upsert(table: Table, *, adding: Iterable[str] = (), replacing: Iterable[str] = ()) -> Insert:
    """An insert that, where the key is taken, adds to or replaces the named columns. With none it does nothing."""
    # SQLite took this syntax from PostgreSQL, and its dialect compiles it too.
    insert = postgresql.insert(table)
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

    def run_many(self, statement: Statement, rows: Iterable[Row]) -> None:
        """Each row is in the order of the statement's placeholders: for a plain insert, that of the table."""
        self._connection.executemany(statement.compiled(self._dialect).sql, rows)

    def listed(self, values: Iterable[str | int]) -> object:
        """The parameter for `among`."""
        return to_json(list(values)).decode()

    def _execute(self, statement: Statement, parameters: dict[str, Any]) -> Any:
        sql, constants, in_order = statement.compiled(self._dialect)
        return self._connection.execute(sql, in_order(constants | parameters if constants else parameters))
