"""What changed from one run to a later one."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from matching.engine.results.identities import edited
from matching.review.clusters import among

CHANGES = {
    "new": "New",
    "grown": "Gained rows",
    "merged": "Merged",
    "split": "Split",
    "shrunk": "Lost rows",
    "edited": "Edited",
    "dissolved": "Dissolved",
}


@dataclass(frozen=True)
class Comparison:
    rows: pl.DataFrame  # old_row, row and edited, for each row that both tables have.
    clusters: pl.DataFrame  # change, and the cluster's `rows` and `old_rows`, for each cluster that is not as it was.

    def save(self, folder: Path) -> None:
        self.rows.write_parquet(folder / "carried.parquet", compression="lz4")
        self.clusters.write_parquet(folder / "changes.parquet", compression="lz4")
        changed = self.clusters.select(row="rows", change="change").explode("row").drop_nulls()
        changed.unique("row", maintain_order=True).write_parquet(folder / "changed.parquet")

    @classmethod
    def load(cls, folder: Path) -> Comparison:
        return cls(*(pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("carried", "changes")))


def carried_rows(before: pl.LazyFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The rows that two tables' identities share."""
    both = before.select("key", old_row="row", was="fingerprint").collect().join(after, on="key")
    differing = both.filter(pl.col("was") != pl.col("fingerprint"))
    changed = differing.filter(edited(pl.col("was"), pl.col("fingerprint")))
    return both.select("old_row", "row", edited=among("row", changed["row"]))


def compare(before: pl.DataFrame, after: pl.DataFrame, carried: pl.DataFrame) -> Comparison:
    """Takes each run's members, and the rows that both tables have. Only membership counts, not who is the pivot."""
    old = before.select(old_row="row", old_pivot="pivot", old_size=pl.len().over("pivot"))
    new = after.select("row", "pivot", size=pl.len().over("pivot"))
    shares = (
        old.join(carried, on="old_row")
        .join(new, on="row")
        .group_by("pivot", "old_pivot")
        .agg(pl.col("size", "old_size").first(), pl.col("edited").any(), shared=pl.len())
    )
    is_whole = (pl.col("shared") == pl.col("size")) & (pl.col("shared") == pl.col("old_size"))
    whole = shares.filter(is_whole)
    # Where clusters overlap, one that is as it was also shares rows with its neighbours.
    moved = shares.filter(~among("pivot", whole["pivot"]), ~among("old_pivot", whole["old_pivot"]))
    change = (
        pl.when(is_whole)
        .then(pl.lit("edited"))
        .when(pl.len().over("pivot") > 1)
        .then(pl.lit("merged"))
        .when(pl.len().over("old_pivot") > 1)
        .then(pl.lit("split"))
        .when(pl.col("shared") < pl.col("size"))
        .then(pl.lit("grown"))
        .otherwise(pl.lit("shrunk"))
    )
    sources = pl.concat([moved, whole.filter("edited")]).select("pivot", "old_pivot", change=change)
    unchanged = whole.filter(~pl.col("edited"))
    rows = new.filter(~among("pivot", unchanged["pivot"])).group_by("pivot").agg(rows="row")
    old_rows = old.filter(~among("old_pivot", unchanged["old_pivot"])).group_by("old_pivot").agg(old_rows="old_row")
    history = sources.join(old_rows, on="old_pivot").sort("old_pivot").group_by("pivot")
    living = rows.join(history.agg(pl.col("change").first(), pl.col("old_rows").explode()), on="pivot", how="left")
    dissolved = old_rows.filter(~among("old_pivot", sources["old_pivot"])).sort("old_pivot")
    clusters = pl.concat([living.sort("pivot"), dissolved.with_columns(change=pl.lit("dissolved"))], how="diagonal")
    listed = pl.col("rows", "old_rows").fill_null([])
    return Comparison(carried, clusters.select(pl.col("change").fill_null("new").cast(pl.Enum(list(CHANGES))), listed))
