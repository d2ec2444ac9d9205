"""What a reviewer can do, as lines of the decision table."""

from collections.abc import Iterable
from itertools import product

import polars as pl

from matching.models import Decision
from matching.review.clusters import among
from matching.review.desk import NO_LINES, Desk, new_lines
from matching.review.differences import shortened
from matching.review.ledger import TYPED, across, rows_of
from matching.review.reopened import reopened_lines
from matching.review.sheet import Sheet
from tabular.errors import InputError

MOST_PAIRS = 250_000
_HOLDS, _IS_REOPENED = pl.col("state") == "holds", pl.col("state") == "reopened"


def approve(desk: Desk, members: pl.DataFrame) -> Decision:
    """One cluster or many. Earlier approvals of their rows give way to this one."""
    pivots = members["pivot"].unique()
    if not len(pivots) or members["approved"].all():
        raise InputError("There is nothing left to approve here.")
    lines = new_lines("approved", members.filter(pl.col("row") != pl.col("pivot")).select("pivot", "row"))
    inside = among("left_row", members["row"]) & among("right_row", members["row"])
    # Where clusters overlap, these rows' other approvals are of other clusters.
    replaced = (pl.col("decision") == "approved") & (among("left_row", pivots) if desk.run.overlaps else _HOLDS)
    earlier = desk.ledger.about(members["row"]).filter(replaced | _IS_REOPENED & inside)
    what = f"the cluster of {_named(desk, pivots)}" if len(pivots) == 1 else f"{len(pivots):,} clusters"
    return desk.record(f"Approved {what} ({len(members):,} rows)", lines, earlier)


def reject(desk: Desk, members: pl.DataFrame, rows: list[int]) -> Decision:
    lines, withdrawn, staying = _parting(desk, members, rows)
    return desk.record(
        f"Rejected {_named(desk, rows)} from the cluster of {_named(desk, staying[:1])}", lines, withdrawn
    )


def split(desk: Desk, members: pl.DataFrame, rows: list[int]) -> Decision:
    """The rows leave as a cluster of their own."""
    lines, withdrawn, staying = _parting(desk, members, rows)
    lines = _held_together(desk, rows, lines, withdrawn)
    return desk.record(f"Split {_named(desk, rows)} from the cluster of {_named(desk, staying[:1])}", lines, withdrawn)


def merge(desk: Desk, ours: list[int], theirs: list[int]) -> Decision:
    """Each side is a cluster's rows, pivot first, or one unmatched row."""
    if ours[0] == theirs[0]:
        raise InputError("Those rows are already together.")
    rows = [*ours, *theirs]
    withdrawn = _between(desk, ours, theirs, "different")
    lines = _held_together(desk, rows, new_lines("same", [(ours[0], theirs[0])]), withdrawn)
    first, second = _named(desk, ours[:1]), _named(desk, theirs[:1])
    if len(theirs) > 1:
        return desk.record(f"Merged the cluster of {second} with {first}", lines, withdrawn)
    return desk.record(f"Added {second} to {first}", lines, withdrawn)


def mark(desk: Desk, a: int, b: int, decision: str) -> Decision:
    """Two rows as the same or different, whatever their clusters."""
    if a == b:
        raise InputError("Choose two rows.")
    earlier = desk.ledger.where(across([a], [b]))
    withdrawn = earlier if desk.overrule else earlier.filter(_IS_REOPENED | (pl.col("decision") == decision))
    words = "the same as" if decision == "same" else "different from"
    return desk.record(
        f"Marked {_named(desk, [a])} {words} {_named(desk, [b])}", new_lines(decision, [(a, b)]), withdrawn
    )


def choose_pivot(desk: Desk, members: pl.DataFrame, row: int) -> Decision:
    """The cluster stays whole, though some of its rows may be too far from the new pivot for the rules alone."""
    _require_members(members, [row])
    withdrawn = desk.ledger.about(members["row"]).filter(decision="pivot")
    lines = _held_together(desk, [row, *members["row"]], new_lines("pivot", [(row, row)]), withdrawn)
    return desk.record(f"Made {_named(desk, [row])} the pivot", lines, withdrawn)


def type_value(desk: Desk, members: pl.DataFrame, column: str, value: str | None, was: int) -> Decision:
    """Override a value of the cluster's golden record, or with None stop doing so. `was` is the line seen, or 0."""
    if not len(members) or column not in desk.run.summary["columns"]:
        raise InputError("There is no such golden value.")
    earlier = desk.ledger.about(members["row"]).filter(decision=TYPED, column=column)
    if (earlier["line"].max() or 0) != was:
        raise InputError(f"Someone has changed “{column}” since you saw it, so nothing was saved. Please look again.")
    pivot = members["pivot"][0]
    what = f"“{column}” in the golden record of {_named(desk, [pivot])}"
    if value is None:
        return desk.record(f"Reset {what}", NO_LINES, earlier)
    line = new_lines(TYPED, [(pivot, members["row"][1])]).with_columns(
        column=pl.lit(column), value=pl.lit(value or None, pl.String)
    )
    return desk.record(f"Set {what} to “{shortened(value)}”", line, earlier)


def settle(desk: Desk, part: int, *, holds: bool) -> Decision:
    """Say whether a part of a reopened decision still holds."""
    lines = reopened_lines(desk.ledger).filter(part=part).drop("part")
    if not len(lines):
        raise InputError("Someone has already looked at that decision again, so nothing was saved.")
    what = f"an earlier decision about {_named(desk, rows_of(lines).sort())}"
    return desk.record(f"Confirmed {what}" if holds else f"Dropped {what}", lines if holds else NO_LINES, lines)


def _parting(desk: Desk, members: pl.DataFrame, rows: list[int]) -> tuple[pl.DataFrame, pl.DataFrame, list[int]]:
    """The lines that set these rows apart from the rest of their cluster, the lines that give way, and the rest."""
    _require_members(members, rows)
    staying = members.filter(~among("row", rows))["row"].to_list()
    if not rows or not staying:
        raise InputError("Tick the rows that belong elsewhere, and leave at least one.")
    if len(rows) * len(staying) > MOST_PAIRS:
        raise InputError(f"That would set more than {MOST_PAIRS:,} pairs of rows apart. Tick fewer rows.")
    withdrawn = pl.concat(
        [_between(desk, rows, staying, "same"), _between(desk, rows, staying, "approved", always=True)]
    )
    # Rows that were held together through one on the other side stay together.
    holding = withdrawn.filter(state="holds")
    anchor, held = pl.col("right_row").first().over("left_row", "decision"), pl.col("right_row")
    kept = holding.with_columns(line=pl.lit(None, pl.Int64), left_row=anchor).filter(pl.col("left_row") != held)
    # What was typed into the golden record stays with the cluster, whichever rows it was tied to.
    typed = desk.ledger.about(members["row"]).filter(decision=TYPED).sort("line")
    retyped = typed.with_columns(left_row=pl.lit(staying[0], pl.Int32), right_row=pl.lit(staying[-1], pl.Int32))
    different = new_lines("different", product(rows, staying))
    return pl.concat([different, kept, retyped]), pl.concat([withdrawn, typed]), staying


def _between(desk: Desk, ours: list[int], theirs: list[int], decision: str, *, always: bool = False) -> pl.DataFrame:
    """The lines from one side to the other that a new decision replaces: the reopened, and any that it may overrule."""
    lines = desk.ledger.where(across(ours, theirs))
    return lines.filter(_IS_REOPENED | (pl.col("decision") == decision) & (always or desk.overrule))


def _held_together(
    desk: Desk, rows: list[int], lines: pl.DataFrame, withdrawn: pl.DataFrame = NO_LINES
) -> pl.DataFrame:
    """The lines, and a `same` for each row that the rules would leave outside the first row's cluster."""
    members = desk.trial(lines, withdrawn)
    with_first = set(members.filter(among("pivot", members.filter(row=rows[0])["pivot"]))["row"]) | {rows[0]}
    return pl.concat([lines, new_lines("same", [(rows[0], row) for row in rows if row not in with_first])])


def _require_members(members: pl.DataFrame, rows: list[int]) -> None:
    if not set(rows) <= set(members["row"]):
        raise InputError("That row is not in this cluster.")


def _named(desk: Desk, rows: Iterable[int]) -> str:
    listed = list(rows)
    if len(listed) > 3:
        return f"{len(listed):,} rows"
    sheet = Sheet(desk.run, listed)
    return ", ".join(sheet.label(row) for row in listed)
