"""Which of a second table's columns hold the same things as the first's."""

from itertools import product

import polars as pl

from kb.words import words
from matching.engine.suggest.columns import SAMPLE_ROWS
from tabular.columns import column_named
from tabular.values import as_text

ALIKE = 0.5


def pair_columns(table: pl.DataFrame, other: pl.DataFrame) -> dict[str, str]:
    """The second table's column for each of the first's that has one: by its name, or else by its values."""
    paired: dict[str, str] = {}
    for name in table.columns:
        if found := column_named(name, [column for column in other.columns if column not in paired.values()]):
            paired[name] = found
    own = {cells.name: _habits(cells) for cells in table if cells.name not in paired}
    theirs = {cells.name: _habits(cells) for cells in other if cells.name not in paired.values()}
    likeness = {(a, b): _overlap(own[a], theirs[b]) for a, b in product(own, theirs)}
    for a, b in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[a, b] >= ALIKE and a not in paired and b not in paired.values():
            paired[a] = b
    return paired


def _habits(cells: pl.Series) -> dict[str, float]:
    """Each run of three letters' share of a column. Large tables' samples have few whole values in common."""
    filled = cells.drop_nulls()
    text = " " + words(as_text(filled.gather_every(1 + len(filled) // SAMPLE_ROWS))).str.head(100) + " "
    runs = text.to_frame("text").with_columns(at=pl.int_ranges(pl.col("text").str.len_chars() - 2)).explode("at")
    shares = runs.drop_nulls().select(pl.col("text").str.slice("at", 3)).to_series().value_counts(normalize=True)
    return dict(shares.sort("text").iter_rows())


def _overlap(own: dict[str, float], theirs: dict[str, float]) -> float:
    return float(sum((share * theirs.get(run, 0)) ** 0.5 for run, share in own.items()))
