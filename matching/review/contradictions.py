"""Decisions that cannot all hold."""

import numpy as np
import polars as pl

from matching.engine.clustering.components import components
from matching.engine.clustering.contradictions import ContradictionError
from matching.engine.results.decision_lines import holding
from matching.models import Decision, Run
from matching.review.clusters import among
from matching.review.ledger import DECISION_ID
from matching.review.sheet import Sheet
from tabular.errors import InputError

MOST_NAMED = 3


class OverrulingError(InputError):
    """Earlier decisions are in the way."""

    def __init__(self, lines: pl.DataFrame):
        ids = lines.select(DECISION_ID.unique()).to_series()
        earlier = Decision.objects.filter(pk__in=ids.sort().tail(MOST_NAMED)).only("description", "who", "when")
        named = [decision.cited() for decision in earlier]
        more = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
        super().__init__(f"Nothing was saved, because that contradicts {' and '.join(named)}{more}.")


def refuse_contradiction(run: Run, standing: pl.DataFrame, new: pl.DataFrame) -> None:
    """`standing` holds the new lines too."""
    if "different" not in standing["decision"]:
        return
    held = standing.filter(pl.col("left_row") != pl.col("right_row"), state="holds")
    ends = held.select("left_row", "right_row").to_numpy().T
    rows = np.unique(ends)
    group = components(len(rows), *np.searchsorted(rows, holding(held).together()).astype(np.int32))
    left, right = group[np.searchsorted(rows, ends)]
    inside = held.with_columns(left=left).filter(left == right)
    if "different" not in inside["decision"]:
        return
    is_new = among("line", new["line"])
    inside = inside.filter(among("left", inside.filter(is_new)["left"]))
    broken = inside.filter(decision="different")
    if len(old := broken.filter(~is_new)):
        raise OverrulingError(old)
    if len(broken):
        joining = inside.filter(among("left", broken["left"]), ~is_new)
        if not len(joining):
            a, b = broken.select("left_row", "right_row").row(0)
            raise refusal(run, ContradictionError((a, b), "also mark them as different"))
        raise OverrulingError(joining)


def refuse_lost_approval(
    standing: pl.DataFrame, affected: pl.Series, before: pl.DataFrame, after: pl.DataFrame
) -> None:
    """The engine drops an approval that a new decision makes impossible, which no reviewer should do unawares."""
    lines = standing.filter(among("right_row", affected), decision="approved", state="holds")
    if len(lost := _together(lines, before).filter(~among("line", _together(lines, after)["line"]))):
        raise OverrulingError(lost)


def refusal(run: Run, error: ContradictionError) -> InputError:
    return InputError(f"Nothing was saved. {error.describe(Sheet(run, error.rows).label)}")


def _together(lines: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    homes = members.filter(among("row", lines["left_row"]) | among("row", lines["right_row"]))
    placed = lines.join(homes.select("pivot", left_row="row"), on="left_row")
    return placed.join(homes.select("pivot", right_row="row"), on=["pivot", "right_row"])
