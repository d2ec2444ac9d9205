"""Clusters as the pages show them: one block each, with the differences from the pivot marked."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from django.utils.safestring import SafeString

from matching.models import Run
from matching.review.clusters import Review, among, signature
from matching.review.comparison import CHANGES
from matching.review.rows import search_rows
from matching.review.sheet import Sheet

NEAR_THE_MINIMUM = 0.75
MOST_CONFLICTS = 3


@dataclass(frozen=True)
class Line:
    row: int
    label: str
    cells: SafeString
    is_pivot: bool
    sibling: int | None = None
    via: str = ""  # The sibling, where that is not the pivot.
    score: float | None = None
    rule: str = ""
    approved: bool = False
    found: bool = False


@dataclass(frozen=True)
class Conflict:
    row: int
    rival: int
    flag: str
    label: str
    rival_label: str


@dataclass(frozen=True)
class Block:
    pivot: int
    size: int
    seen: str
    headers: SafeString
    lines: list[Line]
    approved: bool = False
    reasons: tuple[str, ...] = ()
    conflicts: tuple[Conflict, ...] = ()

    @property
    def hidden(self) -> int:
        return self.size - len(self.lines)


def blocks(
    run: Run, review: Review, pivots: list[int], lines: slice, search: str = "", *, all_columns: bool = False
) -> list[Block]:
    """Each has its pivot, then a slice of its other rows: those that the search found, and then the weakest."""
    found = among("row", search_rows(review.folder, search)) if search else pl.lit(False)
    members = review.members_of(pivots).with_columns(found=found)
    is_other = pl.col("row") != pl.col("pivot")
    in_order = members.sort(is_other, ~pl.col("found"), "approved", "score", "row", nulls_last=True)
    by_pivot = in_order.partition_by("pivot", as_dict=True)
    shown = {pivot: _shown(by_pivot[pivot,], lines) for pivot in pivots}
    flagged = members.lazy().filter(approved=False).drop_nulls("rival").unique(["pivot", "rival"], maintain_order=True)
    first = flagged.filter(pl.int_range(pl.len()).over("pivot") < MOST_CONFLICTS)
    conflicts = first.select("pivot", "row", "rival", "flag").collect(engine="in-memory")
    named = [member[end] for listed in shown.values() for member in listed for end in ("row", "sibling")]
    named += [*conflicts["row"], *conflicts["rival"]]
    sheet = Sheet(run, (row for row in named if row is not None), all_columns=all_columns)
    rules = review.rule_names
    facts = {each["pivot"]: each for each in review.clusters.filter(among("pivot", pivots)).to_dicts()}
    headers = sheet.headers()
    return [
        Block(
            pivot,
            facts[pivot]["size"],
            signature(by_pivot[pivot,]),
            headers,
            [_line(sheet, member, rules) for member in shown[pivot]],
            facts[pivot]["approved"],
            _reasons(facts[pivot]),
            tuple(
                Conflict(row, rival, flag, sheet.label(row), sheet.label(rival))
                for home, row, rival, flag in conflicts.iter_rows()
                if home == pivot
            ),
        )
        for pivot in pivots
    ]


def lone_block(run: Run, review: Review, row: int) -> Block:
    sheet = Sheet(run, [row], all_columns=True)
    line = Line(row, sheet.label(row), sheet.row(row), is_pivot=False)
    return Block(row, 1, signature(review.members.clear()), sheet.headers(), [line])


def _shown(members: pl.DataFrame, lines: slice) -> list[dict[str, Any]]:
    return [members.row(0, named=True), *members[1:][lines].to_dicts()]


def _line(sheet: Sheet, member: dict[str, Any], rules: dict[int, str]) -> Line:
    row, pivot, sibling = member["row"], member["pivot"], member["sibling"]
    return Line(
        row,
        sheet.label(row),
        sheet.row(row, against=pivot),
        row == pivot,
        sibling,
        "" if sibling in (None, pivot) else sheet.label(sibling),
        member["score"],
        rules.get(member["rule"], ""),
        member["approved"],
        member["found"],
    )


def _reasons(facts: dict[str, Any]) -> tuple[str, ...]:
    reasons = {
        CHANGES.get(facts["change"], ""): facts["change"],
        "In conflict": facts["flagged"],
        "Loosely linked": facts["loose"],
        "Near the minimum": (facts["nearness"] or 0) >= NEAR_THE_MINIMUM,
    }
    return () if facts["approved"] else tuple(reason for reason, applies in reasons.items() if applies)
