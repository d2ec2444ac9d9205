"""XLSX, XLS and ODS workbooks. Every cell becomes the text of its stored value."""

import datetime as dt
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from types import NoneType
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tabular import limits
from tabular.columns import find_column, list_names
from tabular.errors import InputError
from tabular.layout import Layout, Reading
from tabular.options import Notation, ReadOptions
from tabular.readers.files import peek, size_of
from tabular.readers.grid import SAMPLE_ROWS, check_header_row, find_header, to_table
from tabular.readers.sheet_markup import padded_cells
from tabular.readers.typed import typed_series
from tabular.values import as_text, parse_numbers

_BATCH_ROWS = 2000
_LIKE_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_MOST_COVER_ROWS = 3  # A sheet with only so short a note gives way to a later one.
_SPELT_AS_EXCEL_DOES = (bool, CellError, dt.timedelta)


def read_workbook(file: IO[bytes], options: ReadOptions) -> Reading:
    with _opened(file) as book:
        sheet = _choose_sheet(book, options.sheet)
        name, (top, left), (grid, decimals) = sheet.name, sheet.start or (0, 0), _grid(sheet)
        del sheet
        grid = _restore_zeros(grid, padded_cells(file, name), top, left)
    header_row = options.header_row
    if header_row is None:
        header_row = top + find_header(grid.head(SAMPLE_ROWS).rows()) + 1
    elif header_row:
        check_header_row(header_row, grid.row(header_row - top - 1) if 0 < header_row - top <= grid.height else None)
    frame, empty_rows = to_table(grid.slice(max(header_row - top - 1, 0)), has_header=header_row > 0)
    if len(decimals):
        frame = frame.with_columns(_beyond_doubt(column, decimals) for column in frame)
    return Reading(frame, Layout("workbook", name, header_row=header_row, empty_rows=empty_rows))


def sheet_names(file: IO[bytes]) -> list[str]:
    with _opened(file) as book:
        return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[CalamineWorkbook]:
    try:
        if peek(file, 2) == b"PK":
            _check_archive(file)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            yield book
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, LookupError, NotImplementedError) as error:
        if "Cell limit" in str(error):
            raise InputError(f"The sheet spans more than the limit of {limits.SHEET_CELLS:,} cells.") from None
        raise InputError(
            "This is not a workbook that can be read: it is damaged, incomplete or protected by a password."
        ) from error


def _check_archive(file: IO[bytes]) -> None:
    size = size_of(file)
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()), size)
        if not any(name == "content.xml" or name.lower().startswith("xl") for name in archive.namelist()):
            raise InputError("This is a ZIP archive or another kind of document, not a workbook. Unpack it first.")


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> CalamineSheet:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        candidates = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    elif isinstance(wanted, str) and (name := find_column(names, wanted)) is not None:
        candidates = [name]
    elif str(wanted).isdecimal() and 0 < int(wanted) <= len(names):
        candidates = [names[int(wanted) - 1]]
    else:
        raise InputError(f"The workbook has no sheet '{wanted}'. Its sheets are {list_names(names)}.")
    cover = None
    for name in candidates:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.width > 1 or sheet.height > _MOST_COVER_ROWS:
            return sheet
        if cover is None and sheet.start is not None:
            cover = sheet
    if cover is not None:
        return cover
    empty = "Every visible sheet" if wanted is None else f"The sheet '{candidates[0]}'"
    raise InputError(f"{empty} is empty. The workbook's sheets are {list_names(names)}.")


def _grid(sheet: CalamineSheet) -> tuple[pl.DataFrame, pl.Series]:
    """The cells as text, and those stored numbers whose text could be taken for thousands."""
    limits.check_shape(sheet.height, sheet.width)
    top = sheet.start[0] if sheet.start else 0
    rows = islice(sheet.iter_rows(preserve_errors=True, empty_as_none=True), top, None)
    batches, numbers = [], [pl.Series(dtype=pl.String)]
    while batch := list(islice(rows, _BATCH_ROWS)):
        columns = list(zip(*batch, strict=True))
        texts = list(map(_texts, columns))
        batches.append(pl.DataFrame({str(place): each for place, each in enumerate(texts)}))
        numbers += [each for each, cells in zip(texts, columns, strict=True) if float in map(type, cells)]
    stored = pl.concat(numbers)
    grid = pl.concat(batches, rechunk=True).select(pl.all().replace("", None))
    return grid, stored.filter(stored.str.contains(_LIKE_THOUSANDS))


def _beyond_doubt(texts: pl.Series, decimals: pl.Series) -> pl.Series:
    """A column of stored numbers such as 1.234 stays one of numbers, so that no decimal mark can misread it."""
    numbers = texts.cast(pl.Float64, strict=False)
    if not as_text(numbers).equals(texts):
        return texts
    doubtful = texts.filter(parse_numbers(texts, Notation(decimal_mark=",")) != numbers)
    return numbers if len(doubtful) and doubtful.is_in(decimals.implode()).all() else texts


def _texts(cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells))
    if kinds <= {str, NoneType}:
        return pl.Series(cells, dtype=pl.String)
    if not kinds.isdisjoint(_SPELT_AS_EXCEL_DOES):
        cells = [_spell(cell) if isinstance(cell, _SPELT_AS_EXCEL_DOES) else cell for cell in cells]
    return as_text(typed_series(cells))


def _spell(cell: bool | CellError | dt.timedelta) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    minutes, seconds = divmod(abs(cell.total_seconds()), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return f"-{clock}" if cell.days < 0 else clock


def _restore_zeros(grid: pl.DataFrame, padded: pl.DataFrame, top: int, left: int) -> pl.DataFrame:
    inside = padded.filter(
        pl.col("row").is_between(top, top + grid.height - 1), pl.col("column").is_between(left, left + grid.width - 1)
    )
    for (column,), cells in inside.group_by("column"):
        texts, rows = grid.to_series(column - left), cells["row"] - top
        parts = texts.gather(rows).str.extract_groups(r"^(?<sign>-?)(?<whole>\d+)(?<rest>\.\d+|)$").struct.unnest()
        restored = parts["sign"] + parts["whole"].str.zfill(cells["digits"]) + parts["rest"]
        grid = grid.with_columns(texts.scatter(rows, restored.fill_null(texts.gather(rows))))
    return grid
