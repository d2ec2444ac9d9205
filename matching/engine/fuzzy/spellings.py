"""A table's distinct spellings, each with its nearest others. Groups at any threshold follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from matching.engine.fuzzy.compare import BLANK, Scales
from matching.engine.fuzzy.decisions import labels, plain
from matching.engine.fuzzy.index import SIMILARITY
from matching.engine.fuzzy.options import Comparison
from matching.engine.fuzzy.results import histogram, near_cut
from matching.engine.fuzzy.search import SMALL, Aim, Found, search
from matching.engine.fuzzy.sides import Reference, prepare_reference
from matching.engine.work import Work
from tabular.distinct import distinct, distinct_rows
from tabular.kernels import Ints, Longs
from tabular.options import Notation
from tabular.values import as_text

NEIGHBOURS = 4


@dataclass(frozen=True)
class Spellings:
    """A spelling is a row's compared cells as typed. Spellings that standardise alike are one distinct row."""

    table: pl.DataFrame
    comparison: Comparison
    reference: Reference
    exhaustive: bool
    of_row: Ints  # Spellings are numbered in order of appearance.
    first_rows: Ints
    counts: Longs
    nearest: Found  # For each distinct row.

    @property
    def scales(self) -> Scales:
        return self.reference.scales(self.comparison)

    @cached_property
    def distinct_rows(self) -> Ints:
        return self.reference.distinct_row[self.first_rows]

    @cached_property
    def values(self) -> pl.Series:
        """How each spelling is shown, and written in decisions."""
        return self.labels(self.first_rows)

    @cached_property
    def names(self) -> pl.Series:
        """The values as decisions find them, in any letter case."""
        return plain(self.values, self.comparison)

    def labels(self, rows: Ints | pl.Series) -> pl.Series:
        columns = [each.column for each in self.comparison.columns]
        return labels(self.table[columns][rows], columns)

    def links(self) -> pl.DataFrame:
        """What the search found, as a table to store and give back to `find_spellings`."""
        return pl.DataFrame(self.nearest._asdict())

    def histogram(self, bins: int = 100) -> pl.DataFrame:
        """How many distinct values have their nearest other at each similarity."""
        return histogram(pl.Series(self.nearest.similarities[:, 0].clip(0)), bins)

    def near_cut(self, threshold: float, count: int = 5) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Pairs of values that only just reach the threshold, and that only just miss it."""
        first_row = np.empty(len(self.nearest.rows), np.int32)
        first_row[self.distinct_rows[::-1]] = self.first_rows[::-1]
        own, other = np.arange(len(first_row)), self.nearest.rows[:, 0]
        once = (other >= 0) & ((own < other) | (other[other] != own))
        pairs = {"row": first_row, "other_row": first_row[other], SIMILARITY: self.nearest.similarities[:, 0]}
        above, below = (
            each.with_columns(value=self.labels(each["row"]), other_value=self.labels(each["other_row"]))
            for each in near_cut(pl.DataFrame(pairs).filter(once), threshold, count)
        )
        return above, below


def find_spellings(
    table: pl.DataFrame,
    comparison: Comparison,
    *,
    exhaustive: bool = False,
    notation: Notation = Notation(),
    links: pl.DataFrame | None = None,
    work: Work = Work(),
) -> Spellings:
    """`links`, from an earlier call with the same table and comparison, saves the search."""
    comparison = comparison.in_one_table(table.columns)
    reference, grams = prepare_reference(table, comparison, notation, work.part(0, 0.1, "Indexing"), one_table=True)
    side = reference.side
    if links is None:
        aim = Aim(NEIGHBOURS, exhaustive, skip_equal=True, persist=grams.size <= SMALL)
        nearest = search(side, side, grams, reference.scales(comparison), aim, work.part(0.1, 1, "Comparing"))
    else:
        nearest = Found(*(links[name].to_numpy(writable=True) for name in Found._fields))
    blank = (side.values == BLANK).all(axis=1)[reference.distinct_row]
    alone = np.where(blank, np.arange(len(table), dtype=np.int32), BLANK)
    cells = [distinct(as_text(table[each.column]))[0] for each in comparison.columns]
    of_row, first_rows = distinct_rows([alone, *cells])
    return Spellings(table, comparison, reference, exhaustive, of_row, first_rows, np.bincount(of_row), nearest)
