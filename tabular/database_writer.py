"""Writing tables to a database, all or none."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy.dialects import mssql

from tabular.columns import find_column, list_names
from tabular.databases import connect, parse_url, split_name, sqlite_file
from tabular.errors import InputError
from tabular.locations import is_database_url
from tabular.options import IfExists, ReadOptions
from tabular.values import as_text

_BATCH_ROWS = 2000  # SQL Server's driver reserves each column's full width for every row of a batch.
_NVARCHAR_UNITS = 4000  # The longest that SQL Server keeps in the row and its driver sends in bulk.
_PLAIN_TYPES: dict[Any, sa.types.TypeEngine[Any]] = {
    pl.Boolean: sa.Boolean(),
    pl.Int8: sa.SmallInteger(),
    pl.UInt8: sa.SmallInteger(),
    pl.Int16: sa.SmallInteger(),
    pl.UInt16: sa.Integer(),
    pl.Int32: sa.Integer(),
    pl.UInt32: sa.BigInteger(),
    pl.Int64: sa.BigInteger(),
    pl.Float32: sa.Double(),
    pl.Float64: sa.Double(),
    pl.Date: sa.Date().with_variant(mssql.DATE(), "mssql"),
    pl.Time: sa.Time().with_variant(mssql.TIME(), "mssql"),
    pl.Binary: sa.LargeBinary().with_variant(mssql.VARBINARY(), "mssql"),
}


def check_database(names: Iterable[str], url: str, if_exists: IfExists, inputs: Iterable[object] = ()) -> None:
    """Refuse, before the work starts, tables that could not be written. An input is a (source, ReadOptions) pair."""
    names = list(names)
    _require_names(names)
    for source in inputs:
        match source:
            case (location, ReadOptions() as reading) if is_database_url(location) and _same_database(location, url):
                _refuse_input(names, reading)
    file = sqlite_file(parse_url(url))
    if file and not file.exists():
        if not file.parent.is_dir():
            raise InputError(f"There is no folder '{file.parent}' for the database file.")
        return
    with connect(url, "write to") as connection:
        for name in names:
            _existing(connection, name, if_exists)


def write_database(tables: Mapping[str, pl.DataFrame], url: str, if_exists: IfExists) -> None:
    _require_names(tables)
    file = sqlite_file(parse_url(url))
    created = file if file and not file.exists() else None
    try:
        with connect(url, "write to") as connection:
            for name, frame in tables.items():
                _write(connection, name, frame, if_exists)
            connection.commit()
    finally:
        if created and created.is_file() and not created.stat().st_size:
            created.unlink()


def define_table(name: str, frame: pl.DataFrame, dialect: sa.Dialect) -> tuple[sa.Table, pl.DataFrame]:
    """A table that holds the frame exactly, and the frame with text for whatever no column type would hold."""
    schema, table_name = split_name(name)
    for each in (table_name, *frame.columns):
        # PostgreSQL counts bytes, and cuts a longer name short without an error.
        if len(each.encode() if dialect.name == "postgresql" else each) > dialect.max_identifier_length:
            raise InputError(
                f"The name '{each[:200]}' is longer than this database allows ({dialect.max_identifier_length})."
            )
    columns, cells = [], []
    for place, column in enumerate(frame):
        sql_type = _exact_type(column, dialect)
        cells.append(column if sql_type is not None else as_text(column))
        sql_type = _text_type(cells[-1]) if sql_type is None else sql_type
        columns.append(sa.Column(column.name, sql_type, key=f"c{place}", quote=True))
    return sa.Table(table_name, sa.MetaData(), *columns, schema=schema), pl.DataFrame(cells)


def _write(connection: sa.Connection, name: str, frame: pl.DataFrame, if_exists: IfExists) -> None:
    existing = _existing(connection, name, if_exists)
    appending = existing is not None and if_exists == "append"
    if existing and appending:
        frame = _fit(frame, existing, connection)
    table, frame = define_table(existing or name, frame, connection.dialect)
    if existing and not appending:
        table.drop(connection)
    if not appending:
        table.create(connection)
    if connection.dialect.driver == "psycopg":
        _copy(connection, table, frame)
        return
    keys = table.columns.keys()
    for batch in frame.iter_slices(_BATCH_ROWS):
        connection.execute(table.insert(), [dict(zip(keys, row, strict=True)) for row in batch.iter_rows()])


def _copy(connection: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """PostgreSQL's bulk load, which is many times faster than inserting."""
    from psycopg import sql

    target = sql.Identifier(*filter(None, (table.schema, table.name)))
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(
        target, sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    )
    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        for row in frame.iter_rows():
            copy.write_row(row)


def _existing(connection: sa.Connection, name: str, if_exists: IfExists) -> str | None:
    """The name of the table that is already there, if one is and the user allowed for it."""
    inspector = sa.inspect(connection)
    schema, table = split_name(name)
    if not inspector.has_table(table, schema):
        return None
    if table in inspector.get_view_names(schema):
        raise InputError(f"'{name}' is a view. Choose another name for the results.")
    if if_exists == "fail":
        raise InputError(f"The table '{name}' already exists. Give --append or --replace, or choose another name.")
    return name


def _fit(frame: pl.DataFrame, name: str, connection: sa.Connection) -> pl.DataFrame:
    schema, table = split_name(name)
    columns = [column["name"] for column in sa.inspect(connection).get_columns(table, schema)]
    found = {column: find_column(columns, column) for column in frame.columns}
    if missing := [column for column, match in found.items() if match is None]:
        raise InputError(f"Cannot append to '{name}', which has no column {list_names(missing)}.")
    return frame.rename({column: match for column, match in found.items() if match and match not in found})


def _exact_type(column: pl.Series, dialect: sa.Dialect) -> sa.types.TypeEngine[Any] | None:
    dtype, is_sqlite = column.dtype, dialect.name == "sqlite"
    if isinstance(dtype, pl.Decimal):
        return None if is_sqlite else sa.Numeric(dtype.precision, dtype.scale)  # SQLite would store a float.
    if dtype.is_integer() and dtype.base_type() not in _PLAIN_TYPES:
        return sa.BigInteger() if column.cast(pl.Int64, strict=False).null_count() == column.null_count() else None
    if dtype in (pl.Datetime, pl.Time) and (column.dt.nanosecond() % 1000 != 0).any():
        return None
    if isinstance(dtype, pl.Datetime):
        if dtype.time_zone:
            return None if is_sqlite else sa.DateTime(timezone=True).with_variant(mssql.DATETIMEOFFSET(), "mssql")
        return sa.DateTime().with_variant(mssql.DATETIME2(), "mssql")
    if dtype == pl.Duration and dialect.name == "postgresql":
        return sa.Interval()
    return _PLAIN_TYPES.get(dtype.base_type())


def _text_type(texts: pl.Series) -> sa.types.TypeEngine[Any]:
    # A text never has more UTF-16 units than UTF-8 bytes.
    is_long = (texts.str.len_bytes() > _NVARCHAR_UNITS).any()
    return sa.Text().with_variant(mssql.NVARCHAR(None if is_long else _NVARCHAR_UNITS), "mssql")


def _require_names(names: Iterable[str]) -> None:
    if not all(split_name(name)[1] for name in names):
        raise InputError("Name the database table to write to (--out-table).")


def _same_database(one: str, other: str) -> bool:
    first, second = parse_url(one), parse_url(other)
    if (file := sqlite_file(first)) and (other_file := sqlite_file(second)):
        return file.resolve() == other_file.resolve()
    # A server goes by many names and addresses, so equal database names are taken for the same database.
    return (first.get_backend_name(), first.database) == (second.get_backend_name(), second.database)


def _refuse_input(names: list[str], reading: ReadOptions) -> None:
    read_schema, read_table = split_name(reading.table or "")
    for name in names:
        schema, table = split_name(name)
        same_schema = not schema or not read_schema or schema.lower() == read_schema.lower()
        in_query = re.search(rf"(?<!\w){re.escape(table)}(?!\w)", reading.query or "", re.IGNORECASE)
        if in_query or (same_schema and find_column([table], read_table)):
            raise InputError(f"The table '{name}' is also an input, and would be changed. Choose another output.")
