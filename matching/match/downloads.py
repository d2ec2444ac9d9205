"""A matching run's tables, as the review leaves them."""

from functools import partial

import polars as pl

from matching.engine.entities import assign_entities
from matching.engine.outputs import Outputs, output_names
from matching.kinds import Download
from matching.match.inputs import options_of
from matching.models import Run
from matching.review.clusters import current

OUTPUTS = {
    "matched": ("Matched rows", "Every row in a cluster, with its cluster, sibling, score, rule and status."),
    "unmatched": ("Unmatched rows", "The rows that are in no cluster, as they came."),
    "survivors": ("Survivors", "The table without its duplicates: one row for each cluster, then the unmatched rows."),
}


def downloads(run: Run) -> dict[str, Download]:
    return {
        name: Download(*OUTPUTS[name], partial(_table, run, name))
        for name in output_names(options_of(run))
        if name in OUTPUTS
    }


def _table(run: Run, name: str) -> pl.DataFrame:
    review = current(run)
    members = review.in_output_order()
    return Outputs(
        run.table.table(), members, run.document, options_of(run), assign_entities(review.stored.order, members)
    )[name]
