"""The fast way through delimited text.

Polars drops stray quotation marks without a word, so it is given a file only after a survey has found it to be
strictly RFC 4180.
"""

import codecs
import re
from typing import IO, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tabular import limits
from tabular.readers.files import peek, size_of

_QUOTE, _CR, _LF, _DOS_END = b'"\r\n\x1a'
_UNIT_SEPARATOR = "\x1f"  # Polars needs some separator, even for a file of one column.
_BLOCK_BYTES = 256 * 1024  # Stays in the processor's cache for all the passes over it.


class Survey(NamedTuple):
    lines: int
    has_quotes: bool
    last_byte: int


def read_strict(file: IO[bytes], separator: str, quoted: bool, lines_above: int, width: int) -> pl.DataFrame | None:
    """None if the file is irregular in any way, so that a more careful reader must take it."""
    separator = separator or _UNIT_SEPARATOR
    survey = _survey(file, ord(separator), quoted, lines_above, width) if separator.isascii() else None
    # Where most lines are empty, Polars would fill out every one.
    if survey is None or not 0 < (survey.lines + 1) * width <= limits.PADDING_RATIO * size_of(file):
        return None
    try:
        return pl.read_csv(
            file.read() + b"\n" if survey.last_byte == ord(separator) else file,  # It overlooks a last, empty cell.
            has_header=False,
            skip_lines=lines_above,
            schema=dict.fromkeys(map(str, range(width)), pl.String),
            separator=separator,
            quote_char='"' if survey.has_quotes else None,
            null_values="" if survey.has_quotes else None,
            truncate_ragged_lines=False,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None


def _survey(file: IO[bytes], separator: int, quoted: bool, lines_above: int, width: int) -> Survey | None:
    file.seek(len(codecs.BOM_UTF8) if peek(file, 3) == codecs.BOM_UTF8 else 0)
    if not all(re.fullmatch(rb"[^\r]*\r?\n", file.readline(limits.LINE_CHARACTERS)) for _ in range(lines_above)):
        return None
    lines, last_byte = 0, _LF
    has_quotes = in_quotes = False
    while data := file.read(_BLOCK_BYTES) + file.readline(limits.LINE_CHARACTERS):
        if last_byte != _LF or (separator == ord(_UNIT_SEPARATOR) and separator in data):
            return None
        block, last_byte = np.frombuffer(data, np.uint8), data[-1]
        borders = block == _LF
        lines += int(np.count_nonzero(borders))
        limits.check_shape(lines - 1, width)
        if _CR in data:
            returns = block == _CR
            if (returns[:-1] > borders[1:]).any():
                return None
            borders |= returns
        if quoted and _QUOTE in data:
            quotes = block == _QUOTE
            inside = _inside_quotes(_bits(quotes), in_quotes)
            borders |= quotes | (block == separator)
            # Text may touch a mark only from the inside. A doubled mark closes and opens again.
            touching = np.zeros_like(quotes)
            touching[1:] = quotes[:-1]
            touching[:-1] |= quotes[1:]
            if (_bits(touching > borders) & ~inside).any():
                return None
            has_quotes, in_quotes = True, bool(inside[-1] >> 63)
    return None if in_quotes or last_byte in (_CR, _DOS_END) else Survey(lines, has_quotes, last_byte)


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(flags, bitorder="little").tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 8), "<u8")


def _inside_quotes(quotes: NDArray[np.uint64], at_start: bool) -> NDArray[np.uint64]:
    """A bit for each byte, set after an odd number of marks: a running XOR within words, and then across them."""
    inside = quotes.copy()
    inside[0] ^= at_start
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << shift
    inside[1:] ^= -np.bitwise_xor.accumulate(inside[:-1] >> 63)
    return inside
