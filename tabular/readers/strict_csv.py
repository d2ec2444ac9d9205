"""The fast way through delimited text.

Polars drops stray quotation marks without a word, so its reading counts only if a survey, made meanwhile, finds the
file to be strictly RFC 4180.
"""

import codecs
import mmap
import re
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from functools import partial
from typing import IO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tabular import limits
from tabular.readers.files import size_of
from tabular.readers.lines import count_lines

_QUOTE, _CR, _LF, _DOS_END = b'"\r\n\x1a'
_UNIT_SEPARATOR = "\x1f"  # Polars needs some separator, even for a file of one column.
_BLOCK_BYTES = 256 * 1024  # Stays in the processor's cache for all the passes over it.
_MOST_UNCOUNTED_CELLS = 30_000_000

Bits = NDArray[np.uint64]


class Survey(Enum):
    STRICT = auto()
    DOUBLED_MARKS = auto()  # Strict too, but a blank cell may be written "", which Polars reads as empty text.
    IRREGULAR = auto()


def read_strict(file: IO[bytes], separator: str, quoted: bool, lines_above: int, width: int) -> pl.DataFrame | None:
    """None if the file is irregular in any way, so that a more careful reader must take it."""
    separator, size = separator or _UNIT_SEPARATOR, size_of(file)
    if not (separator.isascii() and width):
        return None
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view, ThreadPoolExecutor(1) as thread:
        # Polars overlooks a last, empty cell.
        source = view[:] + b"\n" if view[-1] == ord(separator) else file
        parse = partial(_parse, source, separator, quoted, lines_above, width)
        # To spare counting the lines, Polars may first take about as many as the file's start promises.
        rows = 2 * (view[:_BLOCK_BYTES].count(_LF) + 1) * (size // _BLOCK_BYTES + 1)
        early = thread.submit(parse, rows) if rows * width <= _MOST_UNCOUNTED_CELLS else None
        if early is None and not _is_dense(count_lines(file, width), width, size):
            return None
        survey = _survey(view, ord(separator), quoted, lines_above)
    if survey is Survey.IRREGULAR:
        return None
    grid = early.result() if early else parse(None)
    if early and grid is not None and grid.height >= rows:
        grid = parse(None) if _is_dense(count_lines(file, width), width, size) else None
    if grid is None or not _is_dense(grid.height, width, size):
        return None
    return grid.select(pl.all().replace("", None)) if survey is Survey.DOUBLED_MARKS else grid


def _is_dense(lines: int, width: int, size: int) -> bool:
    """Where most lines are empty, Polars would fill out every one."""
    return lines * width <= limits.PADDING_RATIO * size


def _parse(
    source: IO[bytes] | bytes, separator: str, quoted: bool, lines_above: int, width: int, most_rows: int | None
) -> pl.DataFrame | None:
    if not isinstance(source, bytes):
        size_of(source)  # Rewinds it, wherever Polars left it.
    try:
        return pl.read_csv(
            source,
            has_header=False,
            skip_lines=lines_above,
            n_rows=most_rows,
            schema=dict.fromkeys(map(str, range(width)), pl.String),
            separator=separator,
            quote_char='"' if quoted else None,
            truncate_ragged_lines=False,
        )
    except pl.exceptions.PolarsError, OSError:
        return None


def _survey(view: mmap.mmap, separator: int, quoted: bool, lines_above: int) -> Survey:
    start = len(codecs.BOM_UTF8) if view[:3] == codecs.BOM_UTF8 else 0
    for _ in range(lines_above):
        if not (title := re.fullmatch(rb"[^\r]*\r?\n", view[start : view.find(b"\n", start) + 1])):
            return Survey.IRREGULAR
        start += title.end()
    in_quotes, survey = False, Survey.STRICT
    while start < len(view):
        end = view.find(b"\n", start + _BLOCK_BYTES) + 1 or len(view)
        has_returns = view.find(b"\r", start, end) >= 0
        has_quotes = quoted and view.find(b'"', start, end) >= 0
        if end - start > limits.LINE_CHARACTERS:
            return Survey.IRREGULAR
        if separator == ord(_UNIT_SEPARATOR) and view.find(_UNIT_SEPARATOR.encode(), start, end) >= 0:
            return Survey.IRREGULAR
        if has_returns or has_quotes:
            data = view[start:end]
            line_ends = _positions(data, _LF)
            if has_returns:
                returns = _positions(data, _CR)
                if (_after(returns) & ~line_ends).any():
                    return Survey.IRREGULAR
                line_ends = line_ends | returns
            if has_quotes:
                quotes = _positions(data, _QUOTE)
                inside = _inside(quotes, in_quotes)
                # Text may touch a mark only from the inside. A doubled mark closes and opens again.
                bare_text = ~(inside | quotes | line_ends | _positions(data, separator))
                bare_text[-1] &= (1 << len(data) % 64) - 1
                after_quotes = _after(quotes)
                if ((_after(bare_text) & quotes) | (after_quotes & bare_text)).any():
                    return Survey.IRREGULAR
                if (after_quotes & quotes).any():
                    survey = Survey.DOUBLED_MARKS
                in_quotes = bool(inside[-1] >> 63)
        start = end
    return Survey.IRREGULAR if in_quotes or view[-1] == _DOS_END else survey


def _positions(data: bytes, byte: int) -> Bits:
    """A bit for each byte of the data, and at least one to spare."""
    packed = np.packbits(np.frombuffer(data, np.uint8) == byte, bitorder="little").tobytes()
    return np.frombuffer(packed.ljust(len(data) // 64 * 8 + 8, b"\0"), "<u8")


def _after(bits: Bits) -> Bits:
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> 63
    return moved


def _inside(quotes: Bits, at_start: bool) -> Bits:
    """Set after an odd number of marks: a running XOR within words, and then across them."""
    inside = quotes.copy()
    inside[0] ^= at_start
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << shift
    inside[1:] ^= -np.bitwise_xor.accumulate(inside[:-1] >> 63)
    return inside
