"""Delimited text as a grid of cells.

Whatever the strict reader declines, Python's csv module reads or, with a line number, refuses.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import IO

import polars as pl

from tabular import limits
from tabular.errors import InputError
from tabular.options import ReadOptions
from tabular.readers.dialect import Dialect
from tabular.readers.files import size_of
from tabular.readers.lines import lines_of
from tabular.readers.strict_csv import read_strict

_BATCH_CELLS = 20_000  # Few enough to stay in the processor's cache.
_LEAST_BATCH_ROWS = 200


class BrokenQuoting(InputError):  # noqa: N818
    pass


def read_delimited(
    file: IO[bytes], dialect: Dialect, lines_above: int, options: ReadOptions
) -> tuple[pl.DataFrame, Dialect]:
    """The grid of a UTF-8 file, from the table's first row down, and the dialect in which it was read."""
    if (grid := _read_quickly(file, dialect, lines_above)) is not None:
        return grid, dialect
    try:
        return _read_carefully(file, dialect, lines_above), dialect
    except BrokenQuoting:
        if options.quoting is None:
            for other in _other_quotings(file, dialect, lines_above):
                with suppress(InputError):
                    return _read_carefully(file, other, lines_above), other
        raise


def _read_quickly(file: IO[bytes], dialect: Dialect, lines_above: int) -> pl.DataFrame | None:
    if dialect.spaced or dialect.quoting not in ("double", "none"):
        return None
    try:
        with lines_of(file, lines_above) as lines:
            width = len(next(dialect.records(lines), []))
    except csv.Error:
        return None
    limits.check_shape(0, width)
    return read_strict(file, dialect.separator, dialect.quoting == "double", lines_above, width)


def _read_carefully(file: IO[bytes], dialect: Dialect, lines_above: int) -> pl.DataFrame:
    size = size_of(file)
    with lines_of(file, lines_above) as lines:
        return _collect(_rows(lines, dialect, lines_above), size)


def _collect(rows: Iterator[list[str]], file_size: int) -> pl.DataFrame:
    batches, batch, height = [], list(islice(rows, 1)), 0
    while batch:
        width, height = len(batch[0]), height + len(batch)
        limits.check_shape(height - 1, width)
        limits.check_padding(height * width, file_size)
        columns = enumerate(zip(*batch, strict=True))
        batches.append(pl.DataFrame([pl.Series(str(place), cells, pl.String) for place, cells in columns]))
        batch = list(islice(rows, max(_BATCH_CELLS // width, _LEAST_BATCH_ROWS)))
    if not batches:
        raise InputError("The file is empty.")
    return pl.concat(batches, rechunk=True).select(pl.all().replace("", None))


def _rows(lines: Iterator[str], dialect: Dialect, lines_above: int) -> Iterator[list[str]]:
    """Each record, as wide as the first."""
    records = dialect.records(lines)
    width = end = 0
    # A separator at the end of every row is harmless. At the end of some, it may be a blank cell pushed along.
    fitting, overlong = False, None
    try:
        for row in records:
            line, end, count = lines_above + end + 1, records.line_num, len(row)
            width = width or count
            if count > width and "".join(row).strip():
                overlong = overlong or (line, count)
                if fitting or count != overlong[1] or "".join(row[width:]).strip():
                    raise _too_many_cells(*((line, count) if count > overlong[1] else overlong), width, dialect)
            elif line > lines_above + 1 and not fitting and "".join(row).strip():
                if overlong:
                    raise _too_many_cells(*overlong, width, dialect)
                fitting = True
            if width:
                yield row if count == width else row[:width] + [""] * (width - count)
    except csv.Error as error:
        raise _unreadable(error, lines_above + end + 1, lines_above + records.line_num) from None


def _other_quotings(file: IO[bytes], dialect: Dialect, lines_above: int) -> Iterator[Dialect]:
    with lines_of(file, lines_above) as lines:
        has_escapes = any('\\"' in line for line in lines)
    if has_escapes:
        yield replace(dialect, quoting="backslash")
    # Marks are ordinary text only where no cell is properly quoted, as in SQL Server's own exports.
    border = f"[\r\n{re.escape(dialect.separator)}]"
    with lines_of(file, lines_above) as lines:
        has_quoted_cells = any(map(re.compile(f'(?:^|{border})"[^"]*"(?:{border}|$)').search, lines))
    if not has_quoted_cells:
        yield replace(dialect, quoting="none")


def _too_many_cells(line: int, count: int, width: int, dialect: Dialect) -> InputError:
    return InputError(
        f"Line {line:,} has {count:,} cells, but the table has {width:,} column{'s' * (width != 1)}. "
        f"Put quotation marks around any cell that holds {dialect.separator!r}, "
        "or give the right separator or header row (--separator, --header-row)."
    )


def _unreadable(error: csv.Error, line: int, last_line: int) -> InputError:
    if "field limit" in str(error) and line == last_line:
        return limits.long_cell(f"Line {line:,}")
    return BrokenQuoting(
        f"Line {line:,} has a quotation mark that is not closed at the end of its cell. "
        "Correct it or, if quotation marks are ordinary text in this file, set the quoting to none (--quoting none)."
    )
