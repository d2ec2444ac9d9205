"""The order of a table's keys. The engine works in this order, so that the order of the rows changes nothing."""

import numpy as np
import polars as pl

from tabular.columns import require_column
from tabular.errors import InputError
from tabular.kernels import Ints
from tabular.values import as_text


def read_keys(table: pl.DataFrame, key: str, what: str = "table") -> pl.Series:
    return as_text(table[require_column(table.columns, key, what)]).str.strip_chars()


def key_order(table: pl.DataFrame, key: str | None) -> Ints:
    """The rows' positions, lowest key first."""
    if key is None:
        return np.arange(table.height, dtype=np.int32)
    keys = read_keys(table, key)
    if len(blank := (keys.fill_null("") == "").arg_true()):
        raise InputError(f"The key '{keys.name}' is blank in row {blank[0] + 1:,}. Every row needs a key of its own.")
    numbers = keys.cast(pl.Float64, strict=False)
    by_number = not numbers.has_nulls() and numbers.is_finite().all()
    if by_number and (numbers.diff() > 0).all():
        return np.arange(table.height, dtype=np.int32)
    sortable = pl.DataFrame({"text": keys})
    if by_number:
        # Numbers too long for a float tie, and their digits then decide.
        sortable = pl.DataFrame({"number": numbers, "length": keys.str.len_bytes(), "text": keys})
    order = sortable.select(pl.arg_sort_by(sortable.columns, maintain_order=True)).to_series()
    ordered = keys.gather(order)
    if len(repeats := (ordered == ordered.shift(-1)).arg_true()):
        first, second = order[repeats[0]], order[repeats[0] + 1]
        raise InputError(
            f"The key '{keys.name}' is '{keys[first]}' in both row {first + 1:,} and row {second + 1:,}. "
            "Every row needs a key of its own."
        )
    return order.to_numpy().astype(np.int32)


def as_in_table(named: pl.Series, keys: pl.Series) -> pl.Series:
    """Keys from another file, as the table writes them. A spreadsheet saves `007` as `7`, and pandas `7` as `7.0`."""
    lost = named.filter(~named.is_in(keys.implode())).unique()
    if len(rounded := lost.filter(lost.str.contains(r"^\d([.,]\d+)?E\+\d\d$"))):
        raise InputError(
            f"The key '{rounded.sort()[0]}' has lost its last digits, as long numbers do in a spreadsheet. "
            "Use the file as it was written, or open its key columns as text."
        )
    if not len(numbers := _numbered(lost)):
        return named
    known, length = _numbered(keys), pl.col("key").str.len_bytes()
    # Where `007` stands beside `12`, the zeros are part of the key.
    if len(known.filter(pl.col("key").str.contains(r"^0\d") & (length > length.min()))):
        return named
    found = numbers.join(known, on="number").unique("key", keep="none")
    return named.replace(found["key"], found["key_right"])


def _numbered(keys: pl.Series) -> pl.DataFrame:
    number = pl.col("key").str.strip_suffix(".0").cast(pl.UInt128, strict=False)
    return keys.to_frame("key").with_columns(number=number).filter(~pl.col("key").str.starts_with("+")).drop_nulls()


def inverse(order: Ints, size: int | None = None) -> Ints:
    """Each row's place in `order`, or -1 for a row that is not there."""
    places = np.full(len(order) if size is None else size, -1, np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places
