"""Fuzzy lookup: each row of a table with its best rows of a reference."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

import numpy as np
import polars as pl

from matching.engine.fuzzy.index import CONFIDENCE, SIMILARITY, Index, find_matches
from matching.engine.fuzzy.options import Cut, require_share
from matching.engine.fuzzy.results import histogram, near_cut
from matching.engine.fuzzy.search import Aim
from matching.engine.results.beside import beside
from matching.engine.work import Work
from tabular.columns import require_column
from tabular.errors import InputError
from tabular.options import Notation

Kind = Literal["perfect", "similar", "likely", "none"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MATCH, REVIEWED = "_Match", "_Reviewed"
_NAMES = pl.Series(MATCH, KINDS)


@dataclass(frozen=True)
class Lookup:
    """A lookup's result. `matches` holds each row's best, however poor, so any threshold can be tried on it."""

    table: pl.DataFrame
    reference: pl.DataFrame
    matches: pl.DataFrame  # `row`, `reference_row` (both from 0) and the scores; by row, and then best first.
    cut: Cut = Cut()
    match_share: float | None = None  # Of the rows with no equal in the reference, how many seem to have a match.
    unused_decisions: int = 0

    def at(self, threshold: float) -> Self:
        return replace(self, cut=replace(self.cut, threshold=threshold))

    def rows(self, *kinds: str) -> pl.DataFrame:
        """The output table, or its rows of these kinds."""
        kept = self.kept()
        return self.with_cells(kept.filter(pl.col(MATCH).is_in(require_kinds(kinds))) if kinds else kept)

    def kept(self) -> pl.DataFrame:
        """The output table with `row` and `reference_row` in place of the cells."""
        similarity, confidence = pl.col(SIMILARITY), pl.col(CONFIDENCE)
        reviewed = pl.col(REVIEWED) if REVIEWED in self.matches.columns else pl.lit(False)
        kept = self.matches.filter((similarity >= self.cut.threshold) | reviewed)
        similar = (similarity >= self.cut.similar_from) & (confidence > self.cut.confident_above)
        is_perfect, is_similar = kept.select(a=(similarity == 1) & (confidence == 1), b=similar | reviewed)
        kept = kept.hstack([_NAMES[np.where(is_perfect.to_numpy(), 0, 2 - is_similar.to_numpy())]])
        unmatched = np.ones(len(self.table), bool)
        unmatched[kept["row"].to_numpy()] = False
        if unmatched.any():
            rest = pl.DataFrame({"row": np.flatnonzero(unmatched).astype(np.uint32), MATCH: "none"})
            kept = pl.concat([kept, rest], how="diagonal").sort("row", maintain_order=True)
            kept = kept.with_columns(pl.col(pl.Float64).fill_null(0), pl.col(pl.Boolean).fill_null(False))
        return kept.select(pl.exclude(REVIEWED), REVIEWED) if REVIEWED in kept.columns else kept

    def with_cells(self, matches: pl.DataFrame) -> pl.DataFrame:
        """Some rows of `kept`, `matches` or `near_cut`, with the cells of the rows that they name."""
        scores = matches.drop("row", "reference_row")
        own = beside(self.table[matches["row"]], scores)
        copied = pl.DataFrame(
            [self.reference[name].gather(matches["reference_row"]) for name in kept_columns(self.cut, self.reference)]
        )
        cells = (beside(copied, own, "_ref") if copied.width else own).get_columns()
        return pl.DataFrame([*cells[copied.width : -scores.width], *cells[: copied.width], *scores])

    def best(self) -> pl.DataFrame:
        """Each row's best match, whatever the threshold."""
        return self.matches.filter(pl.col("row").is_first_distinct())

    def histogram(self, bins: int = 100) -> pl.DataFrame:
        """How many rows have their best match at each similarity."""
        best = self.best()[SIMILARITY]
        return histogram(best.extend_constant(0.0, len(self.table) - len(best)), bins)

    def near_cut(self, count: int = 5) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The weakest best matches that are kept and the strongest that are not, each reference row once."""
        return near_cut(
            self.best().unique(["reference_row", SIMILARITY], keep="first", maintain_order=True),
            self.cut.threshold,
            count,
        )

    def summary(self) -> dict[str, Any]:
        """Each input row counts once, under its best match."""
        kinds = dict(self.kept().filter(pl.col("row").is_first_distinct())[MATCH].value_counts().rows())
        return {
            "rows": len(self.table),
            "reference_rows": len(self.reference),
            "threshold": self.cut.threshold,
            **{kind: kinds.get(kind, 0) for kind in KINDS},
            "match_share": self.match_share,
            "unused_decisions": self.unused_decisions,
        }


def require_kinds(kinds: tuple[str, ...]) -> tuple[str, ...]:
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"A match is {', '.join(KINDS[:-1])} or {KINDS[-1]}; not '{kind}'.")
    return kinds


def kept_columns(cut: Cut, reference: pl.DataFrame) -> list[str]:
    names = reference.columns if cut.keep is None else cut.keep
    return list(dict.fromkeys(require_column(reference.columns, name, "reference") for name in names))


def lookup(
    table: pl.DataFrame,
    index: Index,
    cut: Cut = Cut(),
    *,
    exhaustive: bool = False,
    match_share: float | None = None,
    notation: Notation = Notation(),
    work: Work = Work(),
) -> Lookup:
    """Without `match_share`, confidence takes it from how well this table's rows match."""
    index = replace(index, comparison=index.comparison.in_input(table.columns))
    kept_columns(cut, index.table)
    if match_share is not None:
        require_share("share of rows that have a match", match_share)
    work = work.part(0, 1, "Looking up")
    matches, share = find_matches(index, table, Aim(cut.top, exhaustive), notation, match_share, work)
    return Lookup(table, index.table, matches, cut, share)


def find(index: Index, value: str | Mapping[str, object], cut: Cut = Cut()) -> pl.DataFrame:
    """The output rows for one value, or for one value in each compared column; a column left out is blank."""
    names = [each.column for each in index.comparison.columns]
    given = value if isinstance(value, Mapping) else {names[0]: value}
    cells = dict.fromkeys(names, "") | {require_column(names, name, "index"): cell for name, cell in given.items()}
    table = pl.DataFrame({name: ["" if cell is None else cell] for name, cell in cells.items()})
    return lookup(table, index, cut, notation=index.notation).rows()
