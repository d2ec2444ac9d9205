"""A lookup's tables, as the threshold and the review leave them."""

from functools import partial

import polars as pl

from matching.fuzzy import decisions
from matching.kinds import Download
from matching.lookup.state import current, cut_of
from matching.models import Run


def downloads(run: Run) -> dict[str, Download]:
    cut = cut_of(run)
    similar = f"a similarity from {cut.similar_from:g} and a confidence above {cut.confident_above:g}"
    kinds = {
        "perfect": ("Perfect matches", "Rows that are equal to just one row of the reference."),
        "similar": ("Similar matches", f"Matches that were accepted, or have {similar}."),
        "likely": ("Likely matches", f"The other matches with a similarity from {cut.threshold:g}."),
        "none": ("Rows with no match", f"Rows whose best match is below {cut.threshold:g}."),
    }
    everything = f"Every input row with its match and scores, at a threshold of {cut.threshold:g}."
    return {
        "rows": Download("All rows", everything, partial(_rows, run)),
        **{kind: Download(*words, partial(_rows, run, kind)) for kind, words in kinds.items()},
        "decisions": decisions.download(run),
    }


def _rows(run: Run, *kinds: str) -> pl.DataFrame:
    return current(run).result.rows(*kinds)
