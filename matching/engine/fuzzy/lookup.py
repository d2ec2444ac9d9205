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
from tabular.errors import require_choice
from tabular.kernels import Longs
from tabular.options import Notation

Kind = Literal["perfect", "similar", "likely", "none"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PERFECT, SIMILAR, LIKELY, NO_MATCH = range(len(KINDS))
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
        # Here and in `with_cells`, planning a Polars query would cost more than all of one value's search.
        rows, similarity, confidence = (self.matches[name].to_numpy() for name in ("row", SIMILARITY, CONFIDENCE))
        reviewed = self.matches[REVIEWED].to_numpy() if REVIEWED in self.matches.columns else False
        similar = (similarity >= self.cut.similar_from) & (confidence > self.cut.confident_above)
        kinds = np.where((similarity == 1) & (confidence == 1), PERFECT, np.where(similar | reviewed, SIMILAR, LIKELY))
        kept = np.flatnonzero((similarity >= self.cut.threshold) | reviewed)
        unmatched = np.flatnonzero(np.bincount(rows[kept], minlength=len(self.table)) == 0)
        rows = np.concatenate([rows[kept], unmatched])
        order = np.argsort(rows, kind="stable")
        # A row without a match takes a blank one, which follows the last.
        at = np.concatenate([kept, np.full(len(unmatched), len(self.matches))])[order]
        places = _places(at)
        scores = [each for each in self.matches.get_columns() if each.name != "row"]
        columns = {each.name: (_then_blank(each) if len(unmatched) else each)[places] for each in scores}
        last = [columns.pop(REVIEWED)] if REVIEWED in columns else []
        match = _NAMES[_places(np.append(kinds, NO_MATCH)[at])]
        return pl.DataFrame([_places(rows[order], "row"), *columns.values(), match, *last])

    def with_cells(self, matches: pl.DataFrame) -> pl.DataFrame:
        """Some rows of `kept`, `matches` or `near_cut`, with the cells of the rows that they name."""
        scores = pl.DataFrame([each for each in matches.get_columns() if each.name not in ("row", "reference_row")])
        own = beside(pl.DataFrame([each[matches["row"]] for each in self.table.get_columns()]), scores)
        copied = pl.DataFrame(
            [self.reference[name][matches["reference_row"]] for name in kept_columns(self.cut, self.reference)]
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
        require_choice("kind of match", kind, KINDS)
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
    table = pl.DataFrame([pl.Series(name, ["" if cell is None else cell]) for name, cell in cells.items()])
    return lookup(table, index, cut, notation=index.notation).rows()


def _places(places: Longs, name: str = "") -> pl.Series:
    return pl.Series(name, places.astype(np.uint32))


def _then_blank(column: pl.Series) -> pl.Series:
    """With what it shows where there is no match: no reference row, no score and no review."""
    blank = 0.0 if column.dtype == pl.Float64 else False if column.dtype == pl.Boolean else None
    return column.clone().append(pl.Series([blank], dtype=column.dtype))
