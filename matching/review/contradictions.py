"""Decisions that cannot all hold."""

import polars as pl

from matching.engine.components import components
from matching.models import Decision, Run
from matching.review.clusters import among
from matching.review.ledger import DECISION_ID, for_engine
from tabular.errors import InputError

MOST_NAMED = 3


class ContradictionError(InputError):
    def __init__(self, lines: pl.DataFrame):
        ids = lines.select(DECISION_ID.unique()).to_series()
        earlier = Decision.objects.filter(pk__in=ids.sort().tail(MOST_NAMED)).only("description", "who", "when")
        named = [decision.cited() for decision in earlier]
        more = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
        super().__init__(f"Nothing was saved, because that contradicts {' and '.join(named)}{more}.")
        self.lines = lines


def refuse_contradiction(run: Run, standing: pl.DataFrame, new: pl.DataFrame) -> None:
    """`standing` holds the new lines too."""
    holding = standing.filter(state="holds")
    group = pl.Series(components(run.summary["rows"], *for_engine(holding).together()))
    placed = holding.with_columns(left=group.gather(holding["left_row"]), right=group.gather(holding["right_row"]))
    inside = placed.filter(pl.col("left") == pl.col("right"), pl.col("decision") != "pivot")
    is_new = among("line", new["line"])
    inside = inside.filter(among("left", inside.filter(is_new)["left"]))
    broken = inside.filter(decision="different")
    if len(old := broken.filter(~is_new)):
        raise ContradictionError(old)
    if len(broken):
        joining = inside.filter(among("left", broken["left"]), ~is_new)
        if not len(joining):
            raise InputError("Nothing was saved, because these decisions contradict each other.")
        raise ContradictionError(joining)
