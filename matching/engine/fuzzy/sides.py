"""Prepare a table for comparing: standardise its columns, and collapse the rows that are then equal."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from kb.document import Domain
from kb.standardise import FEW, Column, from_values, standardise
from kb.words import Spelling
from matching.engine.compare.texts import join, pack
from matching.engine.fuzzy.compare import BLANK, UNKNOWN, Scales, Side
from matching.engine.fuzzy.options import Comparison, Exact
from matching.engine.fuzzy.qualifiers import apart_by_head, head_sizes, lighten_qualifiers, shortest_heads
from matching.engine.fuzzy.search import entries_of
from matching.engine.fuzzy.sketches import sketch
from matching.engine.fuzzy.weights import Vocabulary, learn_words, weigh_input
from matching.engine.keys import inverse
from matching.engine.search.grams import GramIndex, build_index
from matching.engine.work import Work
from tabular.distinct import distinct_rows
from tabular.errors import InputError
from tabular.kernels import Floats, Ints, Longs
from tabular.options import Notation

_PLAIN = Domain(name="Text")
_NO_TEXTS = pl.Series(dtype=pl.String)
_NUMBER = r"[+-]?(?:\d*\.)?\d+"
_NUMBERS = {"leading": f"^{_NUMBER}", "trailing": f"{_NUMBER}$"}


@dataclass(frozen=True)
class Reference:
    """A table that rows are compared against, with all that is learnt from it."""

    side: Side
    distinct_row: Ints  # For each row of the table, its place in `side`.
    values: list[pl.Series]  # Sorted: each fuzzy column's standardised values, then the exact columns' as one.
    vocabularies: list[Vocabulary]
    weights: Floats  # Of the fuzzy columns; they total 1.
    one_table: bool

    def scales(self, comparison: Comparison) -> Scales:
        return Scales(self.weights, np.array([each.minimum for each in comparison.fuzzy], float), self.one_table)


def prepare_reference(
    table: pl.DataFrame, comparison: Comparison, notation: Notation, work: Work, *, one_table: bool = False
) -> tuple[Reference, GramIndex]:
    """With `one_table`, the rows will be compared with each other."""
    cells = [table[each.reference_name] for each in comparison.columns]
    *columns, exact = map(_in_order, _standardise(cells, comparison, notation))
    work.report(0.3)
    distinct_row, firsts = _distinct_in_order([exact.codes, *(column.codes for column in columns)])
    codes = [column.codes[firsts] for column in columns]
    counts = [
        np.bincount(code + 1, minlength=len(column.texts) + 1)[1:] for code, column in zip(codes, columns, strict=True)
    ]
    parts, texts = [pack(column.texts) for column in columns], [column.texts for column in columns]
    values = _places(codes, texts)
    groups, packed = exact.codes[firsts].astype(np.int64), join(parts)
    jobs: list[Callable[[], Any]] = [
        lambda: build_index(entries_of(packed, values, groups)),
        lambda: [learn_words(part, count, len(firsts), one_table) for part, count in zip(parts, counts, strict=True)],
        lambda: sketch(packed, values),
    ]
    grams, learnt, sketches = work.part(0.4, 1).map(lambda job: job(), jobs)
    side = Side(packed, np.concatenate([words for _, words in learnt]), values, values, groups, sketches)
    if not one_table:  # Grouping merges rows unasked, so there a qualifier counts in full.
        heads = map(shortest_heads, columns, _head_sizes(cells, columns, comparison, notation), strict=True)
        lighten_qualifiers(side.words, packed, np.concatenate(list(heads)))
    vocabularies = [vocabulary for vocabulary, _ in learnt]
    return Reference(
        side, distinct_row, [*texts, exact.texts], vocabularies, _weights(comparison, counts), one_table
    ), grams


def prepare_input(
    table: pl.DataFrame, comparison: Comparison, notation: Notation, reference: Reference
) -> tuple[Side, Ints]:
    """The distinct rows, and each row's place among them."""
    cells = [table[each.column] for each in comparison.columns]
    *merged, exact = _standardise(cells, comparison, notation)
    sizes = _head_sizes(cells, merged, comparison, notation)
    columns, heads = zip(*map(apart_by_head, merged, sizes, strict=True), strict=True)
    if len(table) == 1:
        distinct_row = firsts = np.zeros(1, np.int32)
    else:
        distinct_row, firsts = distinct_rows([exact.codes, *(column.codes for column in columns)])
    *known, known_exact = reference.values
    parts, total = [pack(column.texts) for column in columns], len(reference.side.values)
    words = [
        weigh_input(part, vocabulary, total) for part, vocabulary in zip(parts, reference.vocabularies, strict=True)
    ]
    texts, values = (
        join(parts),
        _places([column.codes[firsts] for column in columns], [column.texts for column in columns]),
    )
    in_reference = _places(
        [_recode(column, theirs)[firsts] for column, theirs in zip(columns, known, strict=True)], known
    )
    groups = _recode(exact, known_exact)[firsts].astype(np.int64)
    side = Side(texts, np.concatenate(words), values, in_reference, groups, sketch(texts, values))
    lighten_qualifiers(side.words, texts, np.concatenate(heads))
    return side, distinct_row


def some_rows(side: Side, rows: Ints) -> Side:
    return Side(
        side.texts, side.words, side.values[rows], side.in_reference[rows], side.groups[rows], side.sketches[rows]
    )


def sorted_order(columns: Sequence[Ints | pl.Series]) -> Ints:
    frame = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    return frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series().to_numpy()


def spelling_of(comparison: Comparison) -> Spelling:
    return Spelling(comparison.delimiters, comparison.case_counts, comparison.accents_count)


def _standardise(cells: list[pl.Series], comparison: Comparison, notation: Notation) -> list[Column]:
    """The fuzzy columns, and then one column of all that must agree."""
    spelling = spelling_of(comparison)
    columns = [
        _column(column, each, notation, spelling) for column, each in zip(cells, comparison.columns, strict=True)
    ]
    fuzzy = columns[: len(comparison.fuzzy)]
    must_agree = [column.values() for column in columns[len(fuzzy) :]]
    for each, column in zip(comparison.fuzzy, fuzzy, strict=True):
        must_agree += [
            column.values().str.extract(number, 0) for end, number in _NUMBERS.items() if each.numbers in (end, "both")
        ]
    if not must_agree:
        return [*fuzzy, Column(np.full(len(cells[0]), BLANK, np.int32), _NO_TEXTS)]
    joined = pl.select(pl.concat_str([values.fill_null("") for values in must_agree], separator="\n"))
    return [*fuzzy, from_values(joined.to_series())]


def _head_sizes(
    cells: list[pl.Series], columns: list[Column], comparison: Comparison, notation: Notation
) -> list[Ints]:
    spelling = spelling_of(comparison)
    return [
        head_sizes(typed, column, partial(_column, each=each, notation=notation, spelling=spelling))
        for typed, column, each in zip(cells, columns, comparison.fuzzy, strict=False)
    ]


def _column(cells: pl.Series, each: Exact, notation: Notation, spelling: Spelling) -> Column:
    try:
        column = standardise(cells, each.domain or _PLAIN, notation, spelling)
    except ValueError as error:
        raise InputError(f"Column '{cells.name}', with these delimiters: {error}") from None
    if column.assumed_date:
        raise InputError(
            f"Column '{cells.name}': '{column.assumed_date}' could be day-first or month-first. Give the date order."
        )
    return column


def _in_order(column: Column) -> Column:
    order = column.texts.arg_sort()
    codes = inverse(order.to_numpy(), len(order) + 1)  # The last is for a blank.
    return Column(codes[column.codes], column.texts.gather(order))


def _distinct_in_order(columns: list[Ints]) -> tuple[Ints, Ints]:
    codes, firsts = distinct_rows(columns)
    order = sorted_order([column[firsts] for column in columns])
    return inverse(order)[codes], firsts[order]


def _recode(column: Column, known: pl.Series) -> Ints:
    """Each row's code among these ordered values."""
    codes = np.full(len(column.texts) + 1, UNKNOWN, np.int32)
    if len(column.texts) <= FEW:
        for code, text in enumerate(column.texts.to_list()):
            if (place := bisect_left(known, text)) < len(known) and known[place] == text:
                codes[code] = place
    elif len(known):
        at = np.minimum(known.search_sorted(column.texts).to_numpy(), len(known) - 1)
        codes[:-1] = np.where((known[at] == column.texts).to_numpy(), at.astype(np.int32), UNKNOWN)
    codes[-1] = BLANK
    return codes[column.codes]


def _places(codes: list[Ints], values: list[pl.Series]) -> Ints:
    """Codes become places in the columns' values laid end to end."""
    table = np.stack(codes, axis=1)
    before = np.cumsum([0, *map(len, values[:-1])], dtype=np.int32)
    return np.where(table < 0, table, table + before)


def _weights(comparison: Comparison, counts: list[Longs]) -> Floats:
    if any(each.weight for each in comparison.fuzzy):
        weights = np.array([each.weight or 1 for each in comparison.fuzzy], float)
    else:
        # The chance that two rows agree by accident says how much agreeing means.
        weights = np.array([np.log(2 + count.sum() ** 2 / max(np.square(count).sum(), 1)) for count in counts])
    weights /= weights.max()
    weights /= weights.sum()
    return weights
