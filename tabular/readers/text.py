"""Text files, delimited or of fixed width."""

import re
from contextlib import suppress
from typing import IO

from tabular.errors import InputError
from tabular.layout import Layout, Reading
from tabular.options import ReadOptions
from tabular.readers.delimited import read_delimited
from tabular.readers.dialect import find_dialect
from tabular.readers.encoding import WrongEncoding, as_utf8, find_encoding, starts_as_ascii
from tabular.readers.fixed_width import read_fixed_width
from tabular.readers.grid import to_table
from tabular.readers.lines import first_lines

_NOT_A_TABLE = re.compile(r'\s*(?:(?P<HTML>(?i:<!doctype html|<html|<table))|(?P<XML><\?xml)|(?P<JSON>\[?\s*\{\s*"))')


def read_text(file: IO[bytes], options: ReadOptions) -> Reading:
    if options.encoding is None and starts_as_ascii(file):
        # Most such files are UTF-8 to the end, and parsing shows it without a pass of its own.
        with suppress(WrongEncoding):
            return _read(file, "utf-8", options)
    return _read(file, find_encoding(file, options.encoding), options)


def _read(file: IO[bytes], encoding: str, options: ReadOptions) -> Reading:
    with as_utf8(file, encoding) as text:
        if options.widths:
            grid, header_row = read_fixed_width(text, options.widths, options.header_row)
            separator = quoting = None
        else:
            above = max((options.header_row or 0) - 1, 0)
            sample = first_lines(text, above)
            _check_is_table("".join(sample), options)
            dialect, title_lines = find_dialect(sample, options)
            grid, dialect = read_delimited(text, dialect, above + title_lines, options)
            separator, quoting = dialect.separator, dialect.quoting
            header_row = 0 if options.header_row == 0 else above + title_lines + 1
    frame, empty_rows = to_table(grid, has_header=header_row > 0)
    return Reading(frame, Layout("text", None, encoding, separator, quoting, header_row, empty_rows))


def _check_is_table(start: str, options: ReadOptions) -> None:
    if not start and options.header_row:
        raise InputError(f"The header cannot be in row {options.header_row:,}, which is past the end of the file.")
    if not start.strip():
        raise InputError("The file is empty.")
    if options.separator is None and (found := _NOT_A_TABLE.match(start[:200])):
        raise InputError(
            f"This is {found.lastgroup}, not a table. Open it in a spreadsheet and save it as XLSX or CSV."
        )
