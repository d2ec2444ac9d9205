"""Turn a column's cells into the values that are compared. Every job that compares values starts here."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.document import Domain
from kb.recognise import recognise
from kb.words import Spelling
from tabular.distinct import distinct
from tabular.kernels import Floats, Ints
from tabular.options import Notation
from tabular.values import as_text, notation_of

MISSING = -1
FEW = 8  # Python has dealt with this many values before Polars has planned a query.


@dataclass(frozen=True)
class Column:
    """A standardised column: each row's code, or MISSING, and what each code stands for."""

    codes: Ints
    texts: pl.Series
    numbers: Floats | None = None  # For numbers, and dates as days; NaN where the text did not parse.
    assumed_date: str | None = None  # A cell whose order of day and month had to be assumed.
    mixed_dates: bool = False  # Other cells have a certain order, so the assumption decides what is equal.

    def values(self) -> pl.Series:
        """Each row's text, null where it is missing."""
        return self.texts.gather(pl.Series(self.codes).replace(MISSING, None))

    def unparsed(self) -> int:
        return 0 if self.numbers is None else int(np.isnan(self.numbers[self.codes[self.codes != MISSING]]).sum())


def standardise(
    cells: pl.Series, domain: Domain, notation: Notation = Notation(), spelling: Spelling = Spelling()
) -> Column:
    codes, spellings = _distinct(cells)
    found = recognise(as_text(spellings), domain, notation_of(cells, notation), spelling)
    merged = _merge_equal(codes, found.compared(), found.numbers)
    return Column(merged.codes, merged.texts, merged.numbers, found.assumed_date, found.mixed_dates)


def from_values(texts: pl.Series, numbers: pl.Series | None = None) -> Column:
    """The column whose rows hold these texts, already standardised."""
    return _merge_equal(np.arange(len(texts), dtype=np.int32), texts.fill_null(""), numbers)


def _distinct(values: pl.Series) -> tuple[Ints, pl.Series]:
    if len(values) > FEW or values.dtype != pl.String:
        return distinct(values)
    seen: dict[str | None, int] = {}
    codes = [seen.setdefault(value, len(seen)) for value in values.to_list()]
    return np.array(codes, np.int32), pl.Series(values.name, list(seen), pl.String)


def _merge_equal(codes: Ints, texts: pl.Series, numbers: pl.Series | None = None) -> Column:
    """Give spellings that standardise alike one code. `codes` point into `texts`, where an empty text is missing."""
    merged, values = _distinct(pl.concat([pl.Series([""]), texts], rechunk=True))
    merged = merged[1:] - 1
    if numbers is None:
        return Column(merged[codes], values[1:])
    parsed = np.full(len(values), np.nan)
    np.fmax.at(parsed, merged + 1, numbers.to_numpy())
    return Column(merged[codes], values[1:], parsed[1:])
