"""Writing a workbook in which every cell is exactly its value, and none is a formula."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from tabular.errors import InputError
from tabular.values import as_text

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_FIRST_DAY = date(1900, 3, 1)  # Spreadsheets disagree about earlier days.
_BATCH_ROWS = 10_000
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_INSTEAD = "Choose CSV or Parquet instead."


class _Sheet(Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(value: object) -> str:
        # XlsxWriter's own misses a lookalike of an escape that overlaps another, as in `_x0041_x0042_`.
        return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))


def write_xlsx(frame: pl.DataFrame, path: Path) -> None:
    _check_fits(frame)
    # Rows are spooled beside the output, so that a failed write leaves nothing in the system's temporary folder.
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet(worksheet_class=_Sheet)
    try:
        _fill(book, sheet, frame)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        with suppress(OSError):
            sheet.row_data_fh.close()  # A failed write leaves the spool open, and Windows could not remove it.


def _fill(book: Any, sheet: _Sheet, frame: pl.DataFrame) -> None:
    formats = {
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }

    writers: dict[type, Callable[[int, int, Any], object]] = {
        str: sheet.write_string,
        bool: sheet.write_boolean,
        float: sheet.write_number,
        date: lambda row, column, day: sheet.write_datetime(row, column, day, formats[date]),
        datetime: lambda row, column, moment: sheet.write_datetime(row, column, moment, formats[datetime]),
    }
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for position, column in enumerate(frame.head(200)):
        longest = max(len(text or "") for text in [column.name, *as_text(column)])
        sheet.set_column(position, position, min(longest, 50) + 3)
        sheet.write_string(0, position, column.name)
    for start in range(0, frame.height, _BATCH_ROWS):
        rows = zip(*map(_cells, frame.slice(start, _BATCH_ROWS)), strict=True)
        for row, cells in enumerate(rows, start + 1):
            for position, cell in enumerate(cells):
                if cell is not None:
                    writers[type(cell)](row, position, cell)


def _cells(column: pl.Series) -> list[Any]:
    """Typed values where a sheet can hold them exactly, and text where it cannot."""
    if column.dtype == pl.Boolean:
        return column.to_list()
    texts = as_text(column).to_list()
    if column.dtype.is_numeric():
        return [text and _number(text) for text in texts]
    if column.dtype == pl.Date or (isinstance(column.dtype, pl.Datetime) and not column.dtype.time_zone):
        return [text and _moment(text) for text in texts]
    return texts


def _number(text: str) -> float | str:
    number = float(text)
    # Excel keeps 15 digits.
    return number if math.isfinite(number) and Decimal(f"{number:.15g}") == Decimal(text) else text


def _moment(text: str) -> date | str:
    if "." in text or not _FIRST_DAY.isoformat() <= text < "9999-12-31":
        return text
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def _check_fits(frame: pl.DataFrame) -> None:
    if frame.height >= SHEET_ROWS:
        raise InputError(f"The table has {frame.height:,} rows, but a sheet holds only {SHEET_ROWS - 1:,}. {_INSTEAD}")
    if frame.width > SHEET_COLUMNS:
        raise InputError(f"The table has {frame.width:,} columns, but a sheet holds only {SHEET_COLUMNS:,}. {_INSTEAD}")
    for column in frame:
        if column.dtype.is_numeric() or column.dtype.is_temporal():
            continue
        too_long = _too_long(as_text(column))
        if len(too_long) or len(_too_long(pl.Series([column.name]))):
            place = f"Row {too_long[0] + 1:,}" if len(too_long) else "The header"
            raise InputError(
                f"{place} of column '{column.name[:100]}' is longer than the {CELL_CHARACTERS:,} characters "
                f"that a workbook's cell holds. {_INSTEAD}"
            )


def _too_long(texts: pl.Series) -> pl.Series:
    """Their positions. Excel counts UTF-16 units, so an emoji is two characters."""
    places = (texts.str.len_bytes() > CELL_CHARACTERS).arg_true()
    long = texts.gather(places)
    return places.filter(long.str.len_chars() + long.str.count_matches(r"[^\x00-\uffff]") > CELL_CHARACTERS)
