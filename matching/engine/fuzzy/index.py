"""A reference table made ready for lookups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from matching.engine.clustering.components import spread
from matching.engine.fuzzy.compare import Scales, Side
from matching.engine.fuzzy.confidence import against_decoys, confidences, estimate_share, evidence_for, with_share
from matching.engine.fuzzy.options import Comparison
from matching.engine.fuzzy.search import NONE, Aim, Found, compare, search
from matching.engine.fuzzy.sides import Reference, prepare_input, prepare_reference, sorted_order
from matching.engine.search.grams import GramIndex
from matching.engine.work import Work
from tabular.errors import InputError
from tabular.kernels import Flags, Floats, Ints, Longs
from tabular.options import Notation
from tabular.values import as_text

SIMILARITY, CONFIDENCE = "_Similarity", "_Confidence"
MISTYPED_COPY = 0.96  # A row this like another is the reference's own duplicate, and no example of a wrong match.
DECOYS_FROM = 30  # Rows in each table; fewer give no picture.
FEWEST_DECOYS, MOST_DECOYS = 400, 2000


@dataclass(frozen=True)
class Index:
    """It never changes, so threads can share it."""

    table: pl.DataFrame
    comparison: Comparison
    notation: Notation
    reference: Reference
    grams: GramIndex
    row_starts: Longs  # Distinct row d stands for the table's rows[row_starts[d] : row_starts[d + 1]].
    rows: Ints

    @property
    def scales(self) -> Scales:
        return self.reference.scales(self.comparison)

    def prepare(self, table: pl.DataFrame, notation: Notation) -> tuple[Side, Ints]:
        return prepare_input(table, self.comparison, notation, self.reference)


def build_index(
    table: pl.DataFrame, comparison: Comparison, notation: Notation = Notation(), work: Work = Work()
) -> Index:
    comparison = comparison.in_reference(table.columns)
    if table.is_empty():
        raise InputError("The reference has no rows, so there is nothing to look up in.")
    reference, grams = prepare_reference(table, comparison, notation, work.part(0, 1, "Indexing the reference"))
    if not any(map(len, reference.values[:-1])):
        raise InputError(f"The reference's column '{comparison.fuzzy[0].reference_name}' is blank in every row.")
    counts = np.bincount(reference.distinct_row)
    rows = _rows_in_order(table, reference.distinct_row, counts)
    return Index(table, comparison, notation, reference, grams, np.concatenate([[0], np.cumsum(counts)]), rows)


def find_matches(
    index: Index, table: pl.DataFrame, aim: Aim, notation: Notation, share: float | None, work: Work
) -> tuple[pl.DataFrame, float]:
    """Each row's best matches, however poor, in order; and the share of unequal rows taken to have a match."""
    side, distinct_row = index.prepare(table, notation)
    found = search(side, index.reference.side, index.grams, index.scales, aim, work.part(0.05, 0.9))
    log_odds, share = _log_odds(index, side, found, share, work.part(0.9, 0.97))
    confidence = confidences(found, log_odds)

    # A distinct row of the reference stands for all its copies, which share its confidence.
    copies = (index.row_starts[found.rows + 1] - index.row_starts[found.rows]) * (found.rows != NONE)
    taken = np.clip(aim.wanted - (np.cumsum(copies, axis=1) - copies), 0, copies)
    row, rank = np.nonzero(taken)
    other = found.rows[row, rank]
    similarity = found.similarities[row, rank]
    if len(index.comparison.fuzzy) == 1:
        columns = similarity[:, None]
    else:
        columns = compare(side, row.astype(np.int32), index.reference.side, other, index.scales, work.part(0.97, 1))[1]
    confidence = np.floor(confidence[row, rank] / copies[row, rank] * 10_000) / 10_000
    places, pair = spread(index.row_starts[other], taken[row, rank])
    counts = taken.sum(axis=1)
    at, input_row = spread((np.cumsum(counts) - counts)[distinct_row], counts[distinct_row])
    pair, reference_row = pair[at], index.rows[places[at]]
    return as_matches(index, input_row, reference_row, similarity[pair], confidence[pair], columns[pair]), share


def as_matches(
    index: Index, rows: Longs, reference_rows: Ints, similarity: Floats, confidence: Floats, columns: Floats
) -> pl.DataFrame:
    places = {"row": rows.astype(np.uint32), "reference_row": reference_rows.astype(np.uint32)}
    by_column = dict(zip(similarity_columns(index.comparison), columns.T, strict=True))
    named = {**places, SIMILARITY: similarity, CONFIDENCE: confidence, **by_column}
    return pl.DataFrame([pl.Series(name, values) for name, values in named.items()])


def similarity_columns(comparison: Comparison) -> Sequence[str]:
    return [f"{SIMILARITY}_{each.column}" for each in comparison.fuzzy]


def _log_odds(index: Index, side: Side, found: Found, share: float | None, work: Work) -> tuple[Floats, float]:
    """For each row's best match. Unless the share is given, the more cautious of two estimates counts."""
    unequal, evidence = _evidence(index, side, found, work.part(0, 0.7))
    estimate = estimate_share(evidence) if share is None else share
    log_odds = np.zeros(len(unequal))
    log_odds[unequal] = with_share(evidence, estimate)
    if share is None and min(len(evidence), index.grams.size) >= DECOYS_FROM:
        decoys = _decoys(index, min(max(len(evidence) // 20, FEWEST_DECOYS), MOST_DECOYS), work.part(0.7, 1))
        if len(decoys) >= DECOYS_FROM:
            slope, intercept = against_decoys(evidence, decoys)
            log_odds[unequal] = np.minimum(log_odds[unequal], slope * evidence + intercept)
    return log_odds, estimate


def _evidence(index: Index, side: Side, found: Found, work: Work) -> tuple[Flags, Floats]:
    """Which rows have a best match that is not equal, and the evidence for each of those."""
    unequal = (found.rows[:, 0] != NONE) & (found.similarities[:, 0] < 1)
    rows = np.flatnonzero(unequal).astype(np.int32)
    found = Found(found.rows[rows], found.similarities[rows])
    details = compare(side, rows, index.reference.side, found.rows[:, 0].copy(), index.scales, work)[2]
    return unequal, evidence_for(found, details, index.grams.size)


def _decoys(index: Index, count: int, work: Work) -> Floats:
    """The evidence for the best matches of evenly spread rows of the reference, each among the others."""
    rows = index.table[index.rows[index.row_starts[: -1 : max(1, index.grams.size // count)]]]
    as_input = pl.DataFrame({each.column: rows[each.reference_name] for each in index.comparison.columns})
    side, _ = index.prepare(as_input, index.notation)
    found = search(side, index.reference.side, index.grams, index.scales, Aim(skip_equal=True), work.part(0, 0.9))
    unequal, evidence = _evidence(index, side, found, work.part(0.9, 1))
    return evidence[found.similarities[unequal, 0] < MISTYPED_COPY]


def _rows_in_order(table: pl.DataFrame, distinct_row: Ints, counts: Longs) -> Ints:
    """Rows that are equal where compared go by their other cells, so that the table's order decides nothing."""
    rows = np.empty(len(table), np.int32)
    is_copy = counts[distinct_row] > 1
    rows[(np.cumsum(counts) - counts)[distinct_row[~is_copy]]] = np.flatnonzero(~is_copy)
    if len(copies := np.flatnonzero(is_copy)):
        cells = [each if each.dtype.is_numeric() else as_text(each) for each in table[copies]]
        rows[np.repeat(counts > 1, counts)] = copies[sorted_order([distinct_row[copies], *cells])]
    return rows
