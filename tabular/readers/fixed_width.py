"""Fixed-width and ragged-right text as a grid of cells."""

from itertools import accumulate, pairwise
from typing import IO

import polars as pl

from tabular import limits
from tabular.errors import InputError
from tabular.readers.grid import SAMPLE_ROWS, check_header_row, find_header
from tabular.readers.lines import count_lines


def read_fixed_width(file: IO[bytes], widths: tuple[int, ...], header_row: int | None) -> tuple[pl.DataFrame, int]:
    """The grid from the header down, and the header's line number. Cells lose the spaces that pad them."""
    count_lines(file, len(widths))
    lines = _lines(file.read().decode("utf-8-sig").removesuffix("\x1a"), widths)
    if header_row is None:
        header_row = find_header(_cut(lines.head(SAMPLE_ROWS), widths).rows()) + 1
    elif header_row:
        check_header_row(header_row, lines.slice(header_row - 1, 1).to_list())
    return _cut(lines.slice(max(header_row - 1, 0)), widths), header_row


def suggest_widths(lines: list[str]) -> tuple[int, ...]:
    """A first guess for the user to correct: a column starts after each gap that runs down all the lines."""
    used = {place for line in lines for place, character in enumerate(line) if not character.isspace()}
    starts = sorted(place for place in used if place - 1 not in used)
    return tuple(end - start for start, end in pairwise([0, *starts[1:]]))


def _lines(text: str, widths: tuple[int, ...]) -> pl.Series:
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    length = sum(widths)
    # Mainframes end a record by its length alone.
    unbroken = "\n" not in text and len(text) % length == 0
    count = len(text) // length if unbroken else text.count("\n") + 1
    limits.check_shape(count - 1, len(widths))
    limits.check_padding(count * len(widths), len(text))
    if unbroken:
        return pl.Series([text[start : start + length] for start in range(0, len(text), length)])
    return pl.Series([text]).str.split("\n").item()  # type: ignore[no-any-return]


def _cut(lines: pl.Series, widths: tuple[int, ...]) -> pl.DataFrame:
    spans = zip(accumulate(widths, initial=0), [*widths, None], strict=True)
    cells = (pl.first().str.slice(start, width).str.strip_chars(" \0") for start, width in spans)
    return lines.to_frame().select(cell.replace("", None).alias(str(place)) for place, cell in enumerate(cells))
