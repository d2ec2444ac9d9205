"""Text files, delimited or of fixed width."""

import re
from itertools import islice
from typing import IO

from tabular import limits
from tabular.errors import InputError
from tabular.layout import Layout, Reading
from tabular.options import ReadOptions
from tabular.readers.delimited import read_delimited
from tabular.readers.dialect import find_dialect
from tabular.readers.encoding import decode, to_utf8
from tabular.readers.files import BLOCK_BYTES, size_of
from tabular.readers.fixed_width import read_fixed_width
from tabular.readers.grid import SAMPLE_ROWS, to_table

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_NOT_A_TABLE = re.compile(rb'\s*(?:(?P<HTML>(?i:<!doctype html|<html|<table))|(?P<XML><\?xml)|(?P<JSON>\[?\s*\{\s*"))')
_SAMPLE_BYTES = 256 * 1024
_ALWAYS_LOADED_BYTES = 256 * 1024**2


def read_text(file: IO[bytes], options: ReadOptions) -> Reading:
    data, encoding = to_utf8(_load(file), options.encoding)
    data = data.removesuffix(b"\x1a")  # DOS marked the end of a file so.
    if options.widths:
        grid, header_row = read_fixed_width(decode(data), options.widths, options.header_row)
        separator = quoting = None
    else:
        above = max((options.header_row or 0) - 1, 0)
        data = _skip_lines(data, above)
        _check_is_table(data, options)
        dialect, title_lines = find_dialect(first_lines(data), options)
        above += title_lines
        grid, dialect = read_delimited(_skip_lines(data, title_lines), dialect, above, options)
        separator, quoting, header_row = dialect.separator, dialect.quoting, 0 if options.header_row == 0 else above + 1
    frame, empty_rows = to_table(grid, has_header=header_row > 0)
    return Reading(frame, Layout("text", None, encoding, separator, quoting, header_row, empty_rows))


def first_lines(data: bytes) -> list[str]:
    """Enough of UTF-8 text to show its shape, however many empty lines come first."""
    lines, filled = [], 0
    for line in islice(_LINE.finditer(data), 10 * SAMPLE_ROWS):
        lines.append(line[0][: 8 * limits.CELL_CHARACTERS].decode(errors="replace"))
        filled += not line[0].isspace()
        if filled >= SAMPLE_ROWS or (line.end() > _SAMPLE_BYTES and filled > 2):
            break
    return lines


def _load(file: IO[bytes]) -> bytes:
    if size_of(file) > _ALWAYS_LOADED_BYTES:
        lines = 0
        while block := file.read(BLOCK_BYTES):
            lines += block.count(b"\n")
            limits.check_shape(lines - 1, 1)
        file.seek(0)
    return file.read()


def _skip_lines(data: bytes, count: int) -> bytes:
    if not count:
        return data
    last = next(islice(_LINE.finditer(data), count - 1, None), None)
    return data[last.end() :] if last else b""


def _check_is_table(data: bytes, options: ReadOptions) -> None:
    if not data and options.header_row:
        raise InputError(f"The header cannot be in row {options.header_row:,}, which is past the end of the file.")
    if not data or data.isspace():
        raise InputError("The file is empty.")
    if options.separator is None and (found := _NOT_A_TABLE.match(data[:200])):
        raise InputError(
            f"This is {found.lastgroup}, not a table. Open it in a spreadsheet and save it as XLSX or CSV."
        )
