"""One spelling for each number and date."""

from typing import NamedTuple

import polars as pl

from tabular.options import Notation
from tabular.values import parse_dates, parse_numbers

# For numbers that a knowledge base holds, which must mean the same beside any table.
LIST_NOTATION = Notation(decimal_mark=".")
ANY_NOTATION = Notation("day-first", ".")  # Where it matters only whether cells parse, not as what.


class Parsed(NamedTuple):
    texts: pl.Series
    numbers: pl.Series  # Dates as days. Null where a cell does not parse; it then keeps its words as its text.
    assumed_date: str | None = None  # A cell whose order of day and month had to be assumed.
    mixed_dates: bool = False  # Other cells have a certain order, so the assumption decides what is equal.


def parse(cells: pl.Series, words: pl.Series, type: str, notation: Notation) -> Parsed:
    if type == "date":
        parsed = parse_dates(cells, notation)
        written = parsed.dates.dt.to_string("%Y %m %d").fill_null(words)
        return Parsed(written, parsed.dates.cast(pl.Int32).cast(pl.Float64), parsed.ambiguous, parsed.mixed)
    numbers = parse_numbers(cells, notation)
    if type == "integer":
        numbers = numbers.set((numbers != numbers.floor()).fill_null(False), None)
    return Parsed(_write_numbers(numbers, words).fill_null(words), numbers)


def _write_numbers(numbers: pl.Series, words: pl.Series) -> pl.Series:
    """Numbers too long for a float keep their own digits, so that they stay distinct."""
    written = numbers.cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    digits = words.str.replace_all(" ", "", literal=True).str.strip_chars_start("+0")
    return digits.zip_with((numbers.abs() >= 1e15).fill_null(False), written)
