"""Words in brackets at the end of a value, as in `Otter Press (Leeds)`, say less about it than those before them."""

from collections.abc import Callable

import numpy as np
import polars as pl

from kb.standardise import FEW, Column
from matching.engine.compare.texts import MAX_LETTERS, Texts
from matching.engine.fuzzy.weights import DIGITS, FLAGS, LAST, PAIRED, UNPAIRED, Words
from tabular.distinct import distinct_rows
from tabular.kernels import Ints
from tabular.values import as_text

QUALIFIER = 0.55  # What is left of such a word's weight.
ALL = MAX_LETTERS  # No value has more words.


def head_sizes(cells: pl.Series, column: Column, standardise: Callable[[pl.Series], Column]) -> Ints:
    """How many of each row's standardised words come before its qualifier, or ALL. Standardising drops the brackets."""
    sizes, cells = np.full(len(cells), ALL, np.int32), as_text(cells)
    if column.numbers is not None or (len(cells) <= FEW and not any(")" in cell for cell in cells.to_list() if cell)):
        return sizes
    rows = np.flatnonzero(cells.str.contains(")", literal=True).to_numpy())
    if len(rows):
        heads = standardise(cells[rows].str.extract(r"^(.*\S)\s+\([^()]*\)\s*$")).values()
        # A domain may have made something else of the whole, such as a synonym's leading value.
        stands = pl.lit(Column(column.codes[rows], column.texts).values()).str.starts_with(pl.lit(heads + " "))
        counts = pl.select(pl.when(stands).then(heads.str.count_matches(" ", literal=True) + 1).otherwise(ALL))
        sizes[rows] = counts.to_series().to_numpy()
    return sizes


def shortest_heads(column: Column, sizes: Ints) -> Ints:
    """For each value of a reference, whose equal rows stay one however they were written."""
    heads, qualified = np.full(len(column.texts), ALL, np.int32), sizes < ALL
    np.minimum.at(heads, column.codes[qualified], sizes[qualified])
    return heads


def apart_by_head(column: Column, sizes: Ints) -> tuple[Column, Ints]:
    """An input's values, and the head of each. One that is written in two ways is two, so no row sways another."""
    if sizes.min(initial=ALL) == ALL:
        return column, np.full(len(column.texts), ALL, np.int32)
    heads, present = shortest_heads(column, sizes), column.codes >= 0
    codes, sizes = column.codes[present], sizes[present]
    if np.array_equal(heads[codes], sizes):
        return column, heads
    apart = column.codes.copy()
    apart[present], firsts = distinct_rows([codes, sizes])
    return Column(apart, column.texts[codes[firsts]]), sizes[firsts]


def lighten_qualifiers(words: Words, texts: Texts, heads: Ints) -> None:
    if heads.min(initial=ALL) == ALL:
        return
    sizes = np.diff(texts.first_word)
    factors = np.where(np.arange(len(words)) < np.repeat(texts.first_word[:-1] + heads, sizes), 1, QUALIFIER)
    factors[(texts.first_word[:-1] + heads - 1)[(heads > 1) & (heads < sizes)]] = LAST  # The name itself ends here.
    factors[words[:, FLAGS].astype(np.uint8) & DIGITS != 0] = 1  # A year or a size tells rows apart wherever it is.
    words[:, [PAIRED, UNPAIRED]] *= factors[:, None]
