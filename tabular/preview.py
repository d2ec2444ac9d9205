"""What the preview shows beside a table's rows: the file as it is, and the questions that its cells leave open."""

import io
from dataclasses import dataclass, field

import polars as pl

from tabular.errors import InputError
from tabular.layout import Kind
from tabular.models import Upload
from tabular.options import Notation
from tabular.readers.encoding import find_encoding
from tabular.readers.files import open_file
from tabular.readers.fixed_width import suggest_widths
from tabular.readers.lines import first_lines
from tabular.readers.workbook import sheet_names
from tabular.values import as_text, parse_dates, parse_numbers

SHOWN_COLUMNS = 100
SHOWN_LINES = 12
SHOWN_CHARACTERS = 600
_GLANCE_BYTES = 256 * 1024
_QUESTION_ROWS = 5000
_NUMERIC_DATE = r"^\s*\d{1,2}[-/. ]\d{1,2}[-/. ]\d{2}"
_GROUPED_NUMBER = r"^\W*\d{1,3}[.,]\d{3}\W*$"


@dataclass(frozen=True)
class Original:
    """A glance at the file, which needs no successful reading."""

    kind: Kind | None = None
    sheets: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    widths: tuple[int, ...] = ()  # A guess, in case it has fixed widths.


def glance(upload: Upload) -> Original:
    try:
        with open_file(upload.original_path, _GLANCE_BYTES) as (file, kind):
            if kind == "workbook":
                return Original(kind, sheets=sheet_names(file))
            return _text(upload, file.read(_GLANCE_BYTES)) if kind == "text" else Original(kind)
    except InputError:
        return Original()


def shown_rows(upload: Upload, start: int, count: int) -> list[tuple[str | None, ...]]:
    columns = upload.head(count, start).get_columns()[:SHOWN_COLUMNS]
    return pl.DataFrame([as_text(column) for column in columns]).rows()


def open_questions(upload: Upload) -> dict[str, str]:
    """By the name of the setting that answers it: a cell that can be read in two ways."""
    questions: dict[str, str] = {}
    for column in upload.head(_QUESTION_ROWS).get_columns()[:SHOWN_COLUMNS]:
        if column.dtype != pl.String:
            continue
        if not upload.date_order and column.str.contains(_NUMERIC_DATE).any():
            parsed = parse_dates(column, Notation())
            if parsed.ambiguous and parsed.dates.count() * 2 > column.count():
                questions.setdefault("date_order", f"In “{column.name}”, {parsed.ambiguous} could be either.")
        if not upload.decimal_mark and column.str.contains(_GROUPED_NUMBER).any():
            point, comma = (parse_numbers(column, Notation(decimal_mark=mark)) for mark in (".", ","))
            if len(either := column.filter(point != comma)) and point.count() * 2 > column.count():
                questions.setdefault("decimal_mark", f"In “{column.name}”, {either[0]} could be either.")
    return questions


def _text(upload: Upload, start: bytes) -> Original:
    try:
        encoding = find_encoding(io.BytesIO(start), upload.found.get("encoding") or upload.options.encoding)
    except InputError:
        return Original("text")
    lines = [line.rstrip("\r\n") for line in first_lines(io.BytesIO(start.decode(encoding, "replace").encode()))]
    table = lines[max((upload.found.get("header_row") or 1) - 1, 0) :]
    shown = [line[:SHOWN_CHARACTERS] for line in lines[:SHOWN_LINES]]
    return Original("text", lines=shown, widths=suggest_widths(table)[:SHOWN_COLUMNS])
