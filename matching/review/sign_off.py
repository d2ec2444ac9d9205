"""Estimating, from a random sample of clusters, how many of the rest are false merges."""

import math
from dataclasses import dataclass

import polars as pl

from matching.models import Run, Sample
from matching.review.clusters import Review, among
from tabular.errors import InputError

Z_95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    sample: Sample
    right: int
    wrong: int
    waiting: pl.Series  # The pivots of the sampled clusters that have no verdict yet.

    @property
    def reviewed(self) -> int:
        return self.right + self.wrong

    @property
    def percent(self) -> float:
        return 100 * self.wrong / self.reviewed

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, in percent. Unlike the usual one it stays honest when no fault was found."""
        if self.reviewed == self.sample.population:
            return self.percent, self.percent
        count, share = self.reviewed, self.wrong / self.reviewed
        middle = share + Z_95**2 / (2 * count)
        reach = Z_95 * math.sqrt(share * (1 - share) / count + Z_95**2 / (4 * count**2))
        scale = 100 / (1 + Z_95**2 / count)
        return max((middle - reach) * scale, 0), min((middle + reach) * scale, 100)

    @property
    def most_wrong(self) -> int:
        return math.ceil(round(self.interval[1] / 100 * self.sample.population, 6))


def draw(run: Run, review: Review, size: int, who: str) -> Sample:
    """From the clusters that nobody has approved, which are those that a sign-off vouches for."""
    pivots = review.clusters.filter(approved=False)["pivot"]
    if not len(pivots):
        raise InputError("Every cluster is already approved, so there is nothing to sample.")
    members = review.members_of(pivots.sample(min(size, len(pivots))))
    clusters = members.group_by("pivot").agg("row")["row"].to_list()
    return run.samples.create(clusters=clusters, population=len(pivots), who=who)


def estimate(sample: Sample, review: Review) -> Estimate:
    """A sampled cluster is wrong once its rows have been parted, and right once they are approved together."""
    drawn = pl.DataFrame({"row": sample.clusters}, {"row": pl.List(pl.Int32)}).with_row_index("drawn")
    rows = drawn.with_columns(size=pl.col("row").list.len()).explode("row")
    now = rows.join(review.members.filter(among("row", rows["row"])), on="row")
    homes = now.group_by("drawn", "pivot").agg(
        whole=pl.len() == pl.col("size").first(), approved=pl.col("approved").all()
    )
    intact = homes.filter("whole").sort("approved", "pivot").unique("drawn", keep="last")
    return Estimate(
        sample, len(intact.filter("approved")), len(drawn) - len(intact), intact.filter(approved=False)["pivot"]
    )


def latest_estimate(run: Run, review: Review) -> Estimate | None:
    sample = run.samples.first()
    return estimate(sample, review) if sample else None
