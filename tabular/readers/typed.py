"""Sources that carry their own types: Parquet, data frames, and the Python values of a database or pandas."""

import datetime as dt
import sys
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import IO, Any

import polars as pl

from tabular import limits
from tabular.columns import name_columns
from tabular.errors import InputError
from tabular.values import as_text, object_as_text

DTYPES: dict[type, pl.DataType] = {
    str: pl.String(),
    bool: pl.Boolean(),
    int: pl.Int64(),
    float: pl.Float64(),
    bytes: pl.Binary(),
    dt.date: pl.Date(),
    dt.datetime: pl.Datetime(),
    dt.time: pl.Time(),
    dt.timedelta: pl.Duration(),
}


def read_parquet(file: IO[bytes]) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(file)
        limits.check_shape(scan.select(pl.len()).collect().item(), scan.collect_schema().len())
        return _named(scan.collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError("The Parquet file is damaged or incomplete.") from error


def read_frame(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return _named(source.lazy().collect())
    # Whoever holds one of their tables has already imported the library.
    pandas, arrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    if pandas and isinstance(source, pandas.DataFrame):
        return _from_pandas(source)
    if arrow and isinstance(source, arrow.Table | arrow.RecordBatch):
        return _named(pl.DataFrame(source.rename_columns(name_columns(source.column_names))))
    if hasattr(source, "__arrow_c_stream__"):
        return _named(pl.DataFrame(source))
    raise InputError(
        f"A table must be a path, a database URL, or a Polars, pandas or Arrow table, not {type(source).__name__}."
    )


def typed_series(values: Sequence[Any]) -> pl.Series:
    """The values in their own type if they share one that holds them exactly, and otherwise as text."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pl.Series(values, dtype=pl.Null)
    if len(kinds) == 1 and (series := _in_own_type(values, kinds.pop())) is not None:
        return series
    return mixed_as_text(values)


def mixed_as_text(values: Sequence[Any]) -> pl.Series:
    texts = pl.repeat(None, len(values), dtype=pl.String, eager=True).rename("")
    positions: dict[type, list[int]] = {}
    for position, value in enumerate(values):
        if value is not None:
            positions.setdefault(type(value), []).append(position)
    for kind, places in positions.items():
        alike = [values[place] for place in places]
        series = None if kind is Decimal else _in_own_type(alike, kind)
        texts.scatter(places, list(map(object_as_text, alike)) if series is None else as_text(series))
    return texts


def _in_own_type(values: Sequence[Any], kind: type) -> pl.Series | None:
    if kind is Decimal and all(value is None or value.is_finite() for value in values):
        with suppress(RuntimeError):
            series = pl.Series(values)
            return series if series.null_count() == values.count(None) else None  # Polars blanks what overflows.
    if kind in (dt.datetime, dt.time):
        zoned = {value.tzinfo is not None for value in values if value is not None}
        return pl.Series(values) if zoned == {False} or (zoned == {True} and kind is dt.datetime) else None
    with suppress(KeyError, OverflowError, TypeError):
        return pl.Series(values, dtype=DTYPES[kind])
    return None


def _from_pandas(source: Any) -> pl.DataFrame:
    if named := [name for name in source.index.names if name is not None and name not in source.columns]:
        source = source.reset_index(named)
    names = name_columns(map(str, source.columns))
    return pl.DataFrame({name: _from_pandas_column(source.iloc[:, place]) for place, name in enumerate(names)})


def _from_pandas_column(column: Any) -> pl.Series:
    if column.dtype != object:
        with suppress(ImportError, NotImplementedError, TypeError, ValueError):  # Most types need pyarrow to convert.
            series = pl.Series(pl.from_pandas(column.rename("")))
            if not isinstance(series.dtype, pl.BaseExtension):  # A period is stored as a bare count.
                return series
    values = column.dt.to_pydatetime().set_axis(column.index) if column.dtype.kind == "M" else column.astype(object)
    series = typed_series(values.where(column.notna(), None).to_list())
    return series.cast(pl.String) if series.dtype == pl.Null else series


def _named(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.rename(dict(zip(frame.columns, name_columns(frame.columns), strict=True)))
    # Little can be done with an extension type, such as Parquet's JSON, and Python's objects cannot be stored.
    plain = [cells.ext.storage() for cells in frame if isinstance(cells.dtype, pl.BaseExtension)]
    return frame.with_columns(*plain, *(as_text(cells) for cells in frame if cells.dtype == pl.Object))
