"""Which clusters a page shows, and in what order."""

from dataclasses import dataclass

import polars as pl

from matching.review.clusters import Review, among
from matching.review.rows import search_rows
from tabular.errors import InputError

VIEWS = {"queue": ~pl.col("approved"), "approved": pl.col("approved"), "all": pl.col("size") > 0}
ORDERS = {
    "doubtful": ("Most doubtful first", -pl.col("doubt")),
    "sure": ("Surest first", pl.col("doubt")),
    "largest": ("Largest first", -pl.col("size")),
    "table": ("As in the table", pl.col("pivot")),
}


@dataclass(frozen=True)
class Selection:
    """A cluster's score is that of its weakest link. Rules count from 1, and 0 is a reviewer's decision."""

    show: str = "queue"
    order: str = "doubtful"
    q: str = ""
    rule: int | None = None
    lowest: float | None = None
    highest: float | None = None
    smallest: int | None = None
    largest: int | None = None
    conflict: str = ""  # yes or no

    @property
    def is_filtered(self) -> bool:
        return self != Selection(self.show, self.order)

    def matching(self, review: Review) -> pl.DataFrame:
        """The clusters that pass the filters, in whichever view."""
        wanted = []
        if self.q:
            wanted.append(_has_member(review, among("row", search_rows(review.folder, self.q))))
        if self.rule is not None:
            wanted.append(_has_member(review, pl.col("rule") == self.rule - 1))
        for column, least, most in ("score", self.lowest, self.highest), ("size", self.smallest, self.largest):
            wanted += [] if least is None else [pl.col(column) >= least]
            wanted += [] if most is None else [pl.col(column) <= most]
        if self.conflict:
            wanted.append(pl.col("flagged") == (self.conflict == "yes"))
        return review.clusters.filter(wanted) if wanted else review.clusters

    def page(self, shown: pl.DataFrame, start: int, count: int) -> list[int]:
        ordered = shown.lazy().select("pivot", by=ORDERS[self.order][1]).sort("by", "pivot")
        return ordered.slice(start, count).collect()["pivot"].to_list()

    def unmatched(self, review: Review) -> pl.Series:
        rows = search_rows(review.folder, self.q) if self.q else pl.int_range(review.rows, dtype=pl.Int32, eager=True)
        return rows.filter(~rows.is_in(review.members["row"].implode()))

    def to_approve(self, review: Review, seen: str) -> pl.DataFrame:
        """The members of the clusters that a bulk approval covers, if those are still what the reviewer was offered."""
        clusters = unapproved(self.matching(review).filter(VIEWS.get(self.show, False)))
        if tally(clusters) != seen:
            raise InputError("These clusters have changed since you saw them, so nothing was saved. Please look again.")
        return review.members_of(clusters["pivot"])


def unapproved(clusters: pl.DataFrame) -> pl.DataFrame:
    return clusters.filter(approved=False)


def tally(clusters: pl.DataFrame) -> str:
    """Differs when a cluster comes, goes or changes, whatever their order."""
    return str(clusters.select(pl.struct("pivot", "size", "score").hash().bitwise_xor()).item())


def _has_member(review: Review, condition: pl.Expr) -> pl.Expr:
    return among("pivot", review.members.lazy().filter(condition).select("pivot").collect()["pivot"])
