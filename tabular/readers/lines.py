"""The lines of a UTF-8 file, which may end in LF, CRLF or CR."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

from tabular import limits
from tabular.errors import InputError
from tabular.readers.files import BLOCK_BYTES, size_of
from tabular.readers.grid import SAMPLE_ROWS

_SAMPLE_CHARACTERS = 256 * 1024


@contextmanager
def lines_of(file: IO[bytes], skip: int = 0, errors: str = "strict") -> Iterator[Iterator[str]]:
    """With their ends, and without a byte-order mark."""
    file.seek(0)
    text = io.TextIOWrapper(file, "utf-8-sig", errors, newline="")
    try:
        yield islice(_bounded(text), skip, None)
    finally:
        text.detach()


def first_lines(file: IO[bytes], skip: int = 0) -> list[str]:
    """Enough of the file to show its shape."""
    sample, filled, size = [], 0, 0
    with lines_of(file, skip, errors="replace") as lines:
        for line in islice(lines, 500 * SAMPLE_ROWS):
            sample.append(line)
            filled, size = filled + (not line.isspace()), size + len(line)
            if filled >= SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and filled > 2):
                break
    return sample


def count_lines(file: IO[bytes], width: int) -> int:
    """Refuses a table of this width that is past the limits, before any of it is in memory."""
    size_of(file)  # Rewinds it, wherever another library left it.
    lines = 0
    while block := file.read(BLOCK_BYTES):
        lines += block.count(b"\n")
        limits.check_shape(lines - 1, width)
    file.seek(0)
    return lines


def _bounded(text: IO[str]) -> Iterator[str]:
    while line := text.readline(limits.LINE_CHARACTERS + 1):
        if line[-1] == "\x1a":  # DOS marked the end of a file so.
            line = line[:-1]
        if len(line) >= limits.LINE_CHARACTERS:
            raise InputError(f"The file has a line longer than the limit of {limits.LINE_CHARACTERS:,} characters.")
        yield line
