"""Reading a database's table, view or query, with its types."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

import polars as pl
import sqlalchemy as sa

from tabular import limits
from tabular.columns import find_column, list_names, name_columns
from tabular.databases import connect, parse_url, split_name, sqlite_file
from tabular.errors import InputError
from tabular.options import ReadOptions
from tabular.readers.typed import DTYPES, typed_series
from tabular.values import as_text

_BATCH_ROWS = 20_000
_READ_ONLY = {"sqlite": "PRAGMA query_only = ON", "postgresql": "SET TRANSACTION READ ONLY"}
_SQLITE_SPELLINGS: dict[pl.DataType, str] = {
    pl.Date(): "%Y-%m-%d",
    pl.Datetime(): "%Y-%m-%d %H:%M:%S%.f",
    pl.Time(): "%H:%M:%S%.f",
}


def read_database(url: str, options: ReadOptions) -> pl.DataFrame:
    if (file := sqlite_file(parse_url(url))) and not file.is_file():
        raise InputError(f"There is no database file '{file}'.")
    with connect(url, "read from") as connection:
        if statement := _READ_ONLY.get(connection.dialect.name):
            connection.exec_driver_sql(statement)
        query, declared = (options.query, []) if options.query else _select_table(connection, options.table)
        result = connection.exec_driver_sql(query, execution_options={"stream_results": True, "no_parameters": True})
        if not result.returns_rows:
            raise InputError("The query returns no table.")
        columns = _fetch(result)
    types = declared or [None] * len(columns)
    return pl.DataFrame(
        {name: _as_declared(column, kind) for (name, column), kind in zip(columns.items(), types, strict=True)}
    )


def _select_table(connection: sa.Connection, wanted: str | None) -> tuple[str, list[type | None]]:
    """The query for a whole table, and the Python type that each column is declared to hold."""
    inspector = sa.inspect(connection)
    schema, name = split_name(wanted or "")
    names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
    with suppress(NotImplementedError):
        names += inspector.get_materialized_view_names(schema)
    found = find_column(names, name) if name else None
    if found is None:
        problem = f"There is no table or view '{wanted}'" if wanted else "Give a table (--table) or a query (--query)"
        raise InputError(f"{problem}. The database has {list_names(sorted(names)) or 'none'}.")

    quote = connection.dialect.identifier_preparer.quote_identifier
    columns = inspector.get_columns(found, schema)
    query = f"SELECT {', '.join(quote(column['name']) for column in columns)} FROM "
    query += ".".join(map(quote, filter(None, (schema, found))))
    # Positions become ids in the results, so the order must be the same on every run.
    if key := inspector.get_pk_constraint(found, schema)["constrained_columns"]:
        query += f" ORDER BY {', '.join(map(quote, key))}"
    if connection.dialect.paramstyle in ("format", "pyformat"):
        query = query.replace("%%", "%")  # Quoting doubles it for parameters, and this query is sent without any.
    return query, [_python_type(column["type"]) for column in columns]


def _python_type(declared: sa.types.TypeEngine[Any]) -> type | None:
    try:
        return declared.python_type
    except NotImplementedError:
        return None


def _fetch(result: sa.CursorResult[Any]) -> dict[str, pl.Series]:
    batches: dict[str, list[pl.Series]] = {name: [] for name in name_columns(result.keys())}
    count = 0
    for rows in result.partitions(_BATCH_ROWS):
        count += len(rows)
        limits.check_shape(count, len(batches))
        for parts, values in zip(batches.values(), zip(*rows, strict=True), strict=True):
            parts.append(typed_series(values))
    return {name: _join(parts) for name, parts in batches.items()}


def _join(parts: list[pl.Series]) -> pl.Series:
    dtypes = {part.dtype for part in parts} - {pl.Null()}
    if not dtypes:
        return pl.repeat(None, sum(map(len, parts)), dtype=pl.Null, eager=True)
    if len(dtypes) == 1 or all(dtype.is_decimal() for dtype in dtypes):
        dtype = max(dtypes, key=lambda dtype: getattr(dtype, "scale", 0))
        with suppress(pl.exceptions.PolarsError):
            return pl.concat([part.cast(dtype) for part in parts])
    return pl.concat(list(map(as_text, parts)))


def _as_declared(column: pl.Series, kind: type | None) -> pl.Series:
    """Give an empty column its type, and likewise SQLite's truth values and dates, which it stores as 1 or text."""
    dtype = pl.Decimal(38, 0) if kind is Decimal else DTYPES.get(kind or str, pl.String())
    if column.dtype == pl.Null:
        return column.cast(dtype)
    if dtype == pl.Boolean and column.dtype == pl.Int64 and column.is_in([0, 1]).all():
        return column.cast(dtype)
    if column.dtype == pl.String and dtype in _SQLITE_SPELLINGS:
        converted = column.str.strptime(dtype.base_type(), _SQLITE_SPELLINGS[dtype], strict=False)  # type: ignore[arg-type]
        return converted if converted.null_count() == column.null_count() else column
    return column
