"""Fuzzy grouping: each row of a table with the canonical row of its spellings."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from matching.engine.fuzzy.canonical import canonical_spellings
from matching.engine.fuzzy.decisions import BETWEEN_COLUMNS
from matching.engine.fuzzy.index import similarity_columns
from matching.engine.fuzzy.options import require_share
from matching.engine.fuzzy.regroup import Reviewed, apply_decisions
from matching.engine.fuzzy.search import compare
from matching.engine.fuzzy.spellings import Spellings
from matching.engine.results.beside import beside
from matching.engine.work import Work
from tabular.kernels import Floats, Ints
from tabular.values import as_text


@dataclass(frozen=True)
class Grouping:
    spellings: Spellings
    threshold: float
    reviewed: Reviewed
    scores: Floats  # For each spelling, against its canonical one.
    column_scores: Floats

    def decided(self, decisions: pl.DataFrame, key: str | None = None) -> Self:
        """Apply all decisions to a grouping that has had none."""
        return self._regrouped(apply_decisions(self.spellings, self.reviewed.canonical, decisions, key), Work())

    def rows(self) -> pl.DataFrame:
        """The output table."""
        table, of_row = self.spellings.table, self.spellings.of_row
        canonical = self.reviewed.canonical[of_row]
        head_rows = self.spellings.first_rows[canonical]
        added = {
            "_key_in": np.arange(1, len(table) + 1),
            "_key_out": head_rows.astype(np.int64) + 1,
            "_score": self.scores[of_row],
        }
        columns = [pl.Series(name, values) for name, values in added.items()]
        for place, name in enumerate(similarity_columns(self.spellings.comparison)):
            clean = self._clean(place, canonical)
            columns += [clean.alias(f"{clean.name}_clean"), pl.Series(name, self.column_scores[of_row, place])]
        return beside(table, pl.DataFrame(columns))

    def canonical_rows(self) -> pl.DataFrame:
        """The output table with one row for each group."""
        return self.rows().filter(pl.col("_key_in") == pl.col("_key_out"))

    def members(self) -> pl.DataFrame:
        """For each spelling: `_key_in` (its first row), `_key_out`, `value`, `clean`, `rows` and `_score`."""
        spellings, canonical = self.spellings, self.reviewed.canonical
        values, first_rows = spellings.values, spellings.first_rows.astype(np.int64)
        clean = values.clone().scatter(list(self.reviewed.typed), list(self.reviewed.typed.values())).gather(canonical)
        members = pl.DataFrame({"_key_in": first_rows + 1, "_key_out": first_rows[canonical] + 1})
        members = members.with_columns(value=values, clean=clean, rows=spellings.counts, _score=self.scores)
        return members.sort("_key_out", pl.col("_key_in") != pl.col("_key_out"), -pl.col("rows"), "_key_in")

    def groups(self) -> pl.DataFrame:
        """For each group, largest first: `_key_out`, `clean`, `rows`, `spellings` and `lowest_score`."""
        totals = pl.first("clean"), pl.sum("rows"), pl.len().alias("spellings"), pl.min("_score").alias("lowest_score")
        groups = self.members().group_by("_key_out").agg(totals)
        return groups.sort("rows", "spellings", "_key_out", descending=[True, True, False])

    def corrections(self) -> pl.DataFrame:
        """Each value that changes, as a decision that a later run can take."""
        changed = self.members().filter(pl.col("value") != pl.col("clean"))
        return changed.select(left="value", right="clean", decision=pl.lit("same"), rows="rows", _score="_score")

    def summary(self) -> dict[str, Any]:
        canonical, counts = self.reviewed.canonical, self.spellings.counts
        sizes = np.bincount(canonical)
        changed = canonical != np.arange(len(canonical))
        changed[list(self.reviewed.typed)] = True
        return {
            "rows": len(self.spellings.table),
            "threshold": self.threshold,
            "spellings": len(canonical),
            "groups": int((sizes > 0).sum()),
            "groups_of_several_spellings": int((sizes > 1).sum()),
            "corrected_rows": int(counts[changed].sum()),
            "unused_decisions": self.reviewed.unused,
        }

    def _regrouped(self, reviewed: Reviewed, work: Work) -> Self:
        """Only the spellings that have another canonical one are scored again."""
        spellings, scores, columns = self.spellings, self.scores.copy(), self.column_scores.copy()
        side, own = spellings.reference.side, spellings.distinct_rows
        moved = np.flatnonzero(reviewed.canonical != self.reviewed.canonical)
        scores[moved], columns[moved] = 1, 1
        moved = moved[own[moved] != own[reviewed.canonical[moved]]]
        heads = own[reviewed.canonical[moved]]
        scores[moved], columns[moved], _ = compare(side, own[moved], side, heads, spellings.scales, work)
        return replace(self, reviewed=reviewed, scores=scores, column_scores=columns)

    def _clean(self, place: int, canonical: Ints) -> pl.Series:
        spellings, typed = self.spellings, self.reviewed.typed
        cells = spellings.table[spellings.comparison.fuzzy[place].column].gather(spellings.first_rows)
        parts = {
            head: value.split(BETWEEN_COLUMNS, len(spellings.comparison.columns) - 1) for head, value in typed.items()
        }
        if given := {head: each[place] or None for head, each in parts.items() if place < len(each)}:
            cells = as_text(cells).scatter(list(given), pl.Series(list(given.values()), dtype=pl.String))
        return cells.gather(canonical)


def group(
    spellings: Spellings,
    threshold: float = 0.8,
    decisions: pl.DataFrame | None = None,
    *,
    key: str | None = None,
    canonical: Ints | None = None,
    work: Work = Work(),
) -> Grouping:
    """`canonical`, from an earlier `canonical_spellings` at this threshold, saves most of the work."""
    require_share("threshold", threshold)
    if canonical is None:
        canonical = canonical_spellings(spellings, threshold, work.part(0, 0.9, "Grouping"))
    size, width = len(canonical), len(spellings.comparison.fuzzy)
    alone = Grouping(
        spellings, threshold, Reviewed(np.arange(size, dtype=np.int32), {}, 0), np.ones(size), np.ones((size, width))
    )
    grouping = alone._regrouped(Reviewed(canonical, {}, 0), work.part(0.9, 1))
    return grouping if decisions is None else grouping.decided(decisions, key)
