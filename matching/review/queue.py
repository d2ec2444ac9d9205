"""Which clusters a page shows, and in what order."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from matching.models import Run
from matching.review.clusters import Review, among
from matching.review.rows import search_rows
from matching.review.sign_off import latest_estimate
from tabular.errors import InputError

ORDERS = {
    "doubtful": ("Most doubtful first", -pl.col("doubt")),
    "sure": ("Surest first", pl.col("doubt")),
    "largest": ("Largest first", -pl.col("size")),
    "table": ("As in the table", pl.col("pivot")),
}
ORDERED_BY = ["pivot", "doubt", "size"]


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
        # A sample comes in no order, so that the estimate is fair however far the reviewer has got.
        by = pl.col("pivot").hash() if self.show == "sample" else ORDERS[self.order][1]
        keys, pivots = shown.select(by).to_series().to_numpy(), shown["pivot"].to_numpy()
        if start >= len(keys):
            return []
        # Only the page and its ties are sorted.
        first, last = (np.partition(keys, at)[at] for at in (start, min(start + count, len(keys)) - 1))
        near, before = np.flatnonzero((keys >= first) & (keys <= last)), np.count_nonzero(keys < first)
        ordered = pivots[near][np.lexsort((pivots[near], keys[near]))]
        return [int(pivot) for pivot in ordered[start - before :][:count]]

    def unmatched(self, review: Review) -> pl.Series:
        rows = search_rows(review.folder, self.q) if self.q else pl.int_range(review.rows, dtype=pl.Int32, eager=True)
        return rows.filter(~rows.is_in(review.members["row"].implode()))

    def to_approve(self, run: Run, review: Review, seen: str) -> pl.DataFrame:
        """The members of the clusters that a bulk approval covers, if those are still what the reviewer was offered."""
        views = views_of(run, review)
        clusters, wanted = self.matching(review), approvable(self.show, views)
        if str(clusters.select(tally(wanted)).item()) != seen:
            raise InputError("These clusters have changed since you saw them, so nothing was saved. Please look again.")
        return review.members_of(clusters.filter(wanted)["pivot"])


def views_of(run: Run, review: Review) -> dict[str, pl.Expr]:
    """Which clusters each of the review's lists holds. After a rerun, the queue has only those that changed."""
    is_open = ~pl.col("approved")
    views = {"queue": is_open, "approved": pl.col("approved"), "all": pl.col("size") > 0}
    if run.summary["since"]:
        views |= {"queue": is_open & pl.col("change").is_not_null(), "open": is_open}
    if estimate := latest_estimate(run, review):
        views["sample"] = among("pivot", estimate.waiting)
    return views


def approvable(show: str, views: dict[str, pl.Expr]) -> pl.Expr:
    """Of a view, in bulk. A sampled cluster has to be looked at, or it would count as right unseen."""
    return views.get(show, pl.lit(False)) & ~views.get("sample", pl.lit(False)) & ~pl.col("approved")


def tally(wanted: pl.Expr) -> pl.Expr:
    """Differs when a cluster comes, goes or changes, whatever their order."""
    return pl.col("digest").filter(wanted).bitwise_xor()


def _has_member(review: Review, condition: pl.Expr) -> pl.Expr:
    return among("pivot", review.members.lazy().filter(condition).select("pivot").collect()["pivot"])
