"""What the results of lookup and grouping have in common."""

import numpy as np
import polars as pl

from matching.engine.fuzzy.index import SIMILARITY


def histogram(similarities: pl.Series, bins: int) -> pl.DataFrame:
    """`count` for each `similarity` up to the next one; the last row is for exactly 1."""
    places = np.rint(similarities.to_numpy() * 10_000).astype(np.int64) * bins // 10_000
    return pl.DataFrame({"similarity": np.arange(bins + 1) / bins, "count": np.bincount(places, minlength=bins + 1)})


def near_cut(pairs: pl.DataFrame, threshold: float, count: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs just at or above the threshold and those just below, each nearest first."""
    kept, order = pl.col(SIMILARITY) >= threshold, [SIMILARITY, "row"]
    above = pairs.filter(kept).bottom_k(count, by=order).sort(order)
    below = pairs.filter(~kept).top_k(count, by=order, reverse=[False, True]).sort(order, descending=[True, False])
    return above, below
