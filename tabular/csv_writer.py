"""Writing CSV, with cells that a spreadsheet would run as formulas guarded by an apostrophe."""

from pathlib import Path

import polars as pl

from tabular.values import as_text

_FORMULA = r"^(\s*[-=+@]|[\t\r])"
# Signed numbers, phone numbers and bare dashes: with no name or operator in them, they can call nothing.
_HARMLESS = r"^\s*$|^\s*[-+]\p{Sc}?[-0-9\s().,/'’]*([eE][-+]?[0-9]+|(?i:x|ext\.?)\s*[0-9]+|[%\p{Sc}])?\s*$"


def write_csv(frame: pl.DataFrame, path: Path, raw: bool) -> int:
    """Returns the number of guarded cells."""
    columns = [column if _polars_writes(column.dtype) else as_text(column) for column in frame]
    header = pl.Series(frame.columns, dtype=pl.String)
    guarded = 0
    if not raw:
        header, guarded = _guard(header)
        for position, dtype in enumerate(frame.dtypes):
            if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Object):
                columns[position], count = _guard(columns[position])
                guarded += count
    with path.open("wb") as file:
        # The header goes in as a row, because guarding can make two names equal.
        pl.DataFrame([header.to_list()], orient="row").write_csv(file, include_header=False)
        pl.DataFrame(columns).write_csv(file, include_header=False)
    return guarded


def _polars_writes(dtype: pl.DataType) -> bool:
    return dtype.is_integer() or dtype in (pl.String, pl.Boolean, pl.Date)


def _guard(texts: pl.Series) -> tuple[pl.Series, int]:
    # The first byte rules out what starts with a letter or digit several times faster than searching would.
    first = texts.cast(pl.Binary).bin.get(0, null_on_oob=True)
    positions = ((first < ord("0")) | first.is_between(ord("="), ord("@")) | (first > 127)).arg_true()
    if len(positions):
        suspects = texts.gather(positions)
        positions = positions.filter(suspects.str.contains(_FORMULA) & ~suspects.str.contains(_HARMLESS))
    if positions.is_empty():
        return texts, 0
    return texts.clone().scatter(positions, "'" + texts.gather(positions)), len(positions)
