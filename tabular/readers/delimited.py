"""Delimited text as a grid of cells.

Polars is fast, but drops stray quotation marks without a word and cannot say on which line a fault is. So it reads
only what is strictly RFC 4180, and Python's csv module reads, or explains, the rest.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from tabular import limits
from tabular.errors import InputError
from tabular.options import ReadOptions
from tabular.readers.dialect import Dialect, split_lines
from tabular.readers.encoding import decode

_QUOTE, _CR, _LF = b'"\r\n'
_BLOCK_BYTES = 256 * 1024  # Stays in the processor's cache for all the passes over it.
_BATCH_CELLS = 500_000


class BrokenQuoting(InputError):  # noqa: N818
    pass


def read_delimited(
    data: bytes, dialect: Dialect, lines_above: int, options: ReadOptions
) -> tuple[pl.DataFrame, Dialect]:
    """The grid of UTF-8 text that starts with the table's first row, and the dialect in which it was read."""
    if (grid := _read_strict(data, dialect)) is not None:
        return grid, dialect
    text = decode(b"\n" * lines_above + data)[lines_above:] if lines_above else decode(data)
    try:
        return _read_carefully(text, dialect, lines_above), dialect
    except BrokenQuoting:
        if options.quoting is None:
            for other in _other_quotings(text, dialect):
                with suppress(InputError):
                    return _read_carefully(text, other, lines_above), other
        raise


def _read_strict(data: bytes, dialect: Dialect) -> pl.DataFrame | None:
    separator, quoted = dialect.separator, dialect.quoting != "none" and _QUOTE in data
    if not separator and b"\x1f" not in data:
        separator = "\x1f"
    if dialect.spaced or dialect.quoting in ("single", "backslash") or len(separator.encode()) != 1:
        return None
    lines = _count_strict_lines(data, ord(separator), quoted)
    if lines is None:
        return None
    try:
        width = len(next(dialect.records(split_lines(data[: 4 * _BLOCK_BYTES].decode(errors="ignore")))))
    except (csv.Error, StopIteration):
        return None
    limits.check_shape(0, width)
    if not width or lines * width > 4 * len(data):  # Mostly empty lines, each of which Polars would fill out.
        return None
    limits.check_shape(lines - 1, width)
    try:
        grid = pl.read_csv(
            data + b"\n" if data.endswith(separator.encode()) else data,  # Polars overlooks a last, empty cell.
            has_header=False,
            schema=dict.fromkeys(map(str, range(width)), pl.String),
            separator=separator,
            quote_char='"' if quoted else None,
            truncate_ragged_lines=False,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    return pl.DataFrame(map(_null_if_empty, grid)) if quoted else grid


def _count_strict_lines(data: bytes, separator: int, quoted: bool) -> int | None:
    """The number of line feeds; None if a quotation mark is out of place or a carriage return stands alone."""
    whole = np.frombuffer(data, np.uint8)
    borders = np.zeros(256, np.bool_)
    borders[[separator, _QUOTE, _CR, _LF]] = True
    has_returns = _CR in data
    lines = quotes = 0
    for start in range(0, len(whole), _BLOCK_BYTES):
        block = whole[start : start + _BLOCK_BYTES]
        lines += int(np.count_nonzero(block == _LF))
        if has_returns and (whole.take(np.flatnonzero(block == _CR) + start + 1, mode="clip") != _LF).any():
            return None
        if quoted:
            # Marks alternate between opening and closing; a doubled one closes and opens again.
            places = np.flatnonzero(block == _QUOTE) + start
            opening, closing = places[quotes % 2 :: 2], places[1 - quotes % 2 :: 2]
            if not all(borders.take(whole.take(beside, mode="clip")).all() for beside in (opening - 1, closing + 1)):
                return None
            quotes += len(places)
    return None if quotes % 2 else lines


def _null_if_empty(texts: pl.Series) -> pl.Series:
    empty = texts == ""
    return texts.set(empty, None) if empty.any() else texts


def _read_carefully(text: str, dialect: Dialect, lines_above: int) -> pl.DataFrame:
    rows = _rows(text, dialect, lines_above)
    batches, batch, height = [], list(islice(rows, 1)), 0
    while batch:
        width, height = len(batch[0]), height + len(batch)
        limits.check_shape(height - 1, width)
        limits.check_padding(height * width, len(text))
        columns = enumerate(zip(*batch, strict=True))
        batches.append(
            pl.DataFrame([_null_if_empty(pl.Series(str(place), cells, pl.String)) for place, cells in columns])
        )
        batch = list(islice(rows, _BATCH_CELLS // width))
    if not batches:
        raise InputError("The file is empty.")
    return pl.concat(batches)


def _rows(text: str, dialect: Dialect, lines_above: int) -> Iterator[list[str]]:
    """Each record, as wide as the first."""
    records = dialect.records(split_lines(text))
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
            if count == width:
                yield row
            elif width:
                yield row[:width] + [""] * (width - count)
    except csv.Error as error:
        raise _unreadable(error, lines_above + end + 1, lines_above + records.line_num) from None


def _other_quotings(text: str, dialect: Dialect) -> Iterator[Dialect]:
    if '\\"' in text:
        yield replace(dialect, quoting="backslash")
    # Marks are ordinary text only where no cell is properly quoted, as in SQL Server's own exports.
    border = f"[\r\n{re.escape(dialect.separator)}]"
    if not re.search(f'(?:^|{border})"[^"\r\n]*"(?:{border}|$)', text):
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
