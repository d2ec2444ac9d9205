"""A column's cells as text, numbers or dates."""

import json
from dataclasses import replace
from decimal import Decimal

import polars as pl

from tabular.dates import ParsedDates, parse_dates
from tabular.numbers import parse_numbers
from tabular.options import Notation

__all__ = ["ParsedDates", "as_text", "notation_of", "parse_dates", "parse_numbers"]


def as_text(series: pl.Series) -> pl.Series:
    """The text a user would see: `5550` and never `5550.0`, dates as ISO. Nulls stay null, and NaN joins them."""
    dtype = series.dtype
    if dtype == pl.String:
        return series
    if dtype.is_float():
        return _floats_as_text(series)
    if isinstance(dtype, pl.Datetime):
        if dtype.time_zone:
            return series.dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z")
        return series.dt.to_string("%Y-%m-%dT%H:%M:%S%.f").str.strip_suffix("T00:00:00")
    if dtype == pl.Time:
        return series.dt.to_string("%H:%M:%S%.f")
    if dtype == pl.Duration:
        return series.dt.to_string("iso")
    if dtype == pl.Binary:
        return series.bin.encode("hex")
    if dtype.is_nested() or dtype == pl.Object:
        return pl.Series(series.name, [object_as_text(value) for value in series.to_list()], pl.String)
    return series.cast(pl.String)


def notation_of(series: pl.Series, notation: Notation) -> Notation:
    """How to read `as_text` of these cells. A typed 1.234 is no thousand, whatever the table's text columns hold."""
    return replace(notation, decimal_mark=".") if series.dtype.is_numeric() else notation


def object_as_text(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, Decimal):
        return f"{value:f}"
    return None if value is None else str(value)


def _floats_as_text(series: pl.Series) -> pl.Series:
    number = pl.first().fill_nan(None)
    text = number.cast(pl.String)
    # Long identifiers that were stored as numbers are written out, not as 1e+17.
    is_long = (number.abs() >= 1e16) & (number.abs() < 1e30)
    written_out = pl.when(is_long).then(text).cast(pl.Decimal(38, 0), strict=False).cast(pl.String)
    return (
        series.to_frame().select(pl.coalesce(written_out, text.str.strip_suffix(".0")).alias(series.name)).to_series()
    )
