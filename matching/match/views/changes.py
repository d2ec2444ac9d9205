"""A run beside an earlier one."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString

from matching.match.reruns import comparison_of
from matching.models import Run
from matching.review.clusters import among
from matching.review.comparison import CHANGES
from matching.review.sheet import Sheet
from matching.views.paging import paged
from matching.views.runs import finished_run

CHANGES_A_PAGE = 10
MOST_ROWS = 6


@dataclass(frozen=True)
class Side:
    """A cluster's rows in one of the two runs."""

    run: Run
    headers: SafeString
    lines: list[tuple[str, str, SafeString]]  # The row's label, what became of it, and its cells.
    hidden: int


def page(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    earlier = list(run.project.runs.filter(state=Run.State.DONE, number__lt=run.number))
    context: dict[str, Any] = {"run": run, "tab": "changes", "earlier": earlier}
    if earlier:
        before = next((each for each in earlier if str(each.number) == request.GET.get("since")), earlier[0])
        context |= _compared(request, before, run)
    return render(request, "matching/match/changes.html", context)


def _compared(request: HttpRequest, before: Run, run: Run) -> dict[str, Any]:
    comparison = comparison_of(before, run)
    counts = dict(comparison.clusters["change"].value_counts().iter_rows())
    chosen = request.GET.get("change", "")
    listed = comparison.clusters.filter(change=chosen) if chosen in counts else comparison.clusters
    page, shown = paged(request, listed, CHANGES_A_PAGE)
    rows, old_rows = (shown[name].explode().drop_nulls() for name in ("rows", "old_rows"))
    carried = comparison.rows.filter(among("row", rows) | among("old_row", old_rows))
    return {
        "before": before,
        "added": run.summary["rows"] - len(comparison.rows),
        "deleted": before.summary["rows"] - len(comparison.rows),
        "edited": comparison.rows["edited"].sum(),
        "total": len(comparison.clusters),
        "kinds": [(name, label, counts[name]) for name, label in CHANGES.items() if name in counts],
        "chosen": chosen if chosen in counts else "",
        "page": page,
        "changes": [_change(before, run, carried, *change) for change in shown.iter_rows()],
    }


def _change(
    before: Run, run: Run, carried: pl.DataFrame, change: str, rows: list[int], old_rows: list[int]
) -> dict[str, Any]:
    stayed = carried.filter(among("row", rows), among("old_row", old_rows))
    sides = []
    for of, column, members, missing, moved in (
        (before, "old_row", old_rows, "Deleted", "Left"),
        (run, "row", rows, "New row", "Joined"),
    ):
        notes = dict.fromkeys(members, missing)
        notes |= dict.fromkeys(carried.filter(among(column, members))[column], moved)
        notes |= {row: "Edited" if edited else "" for row, edited in stayed.select(column, "edited").iter_rows()}
        shown = sorted(members, key=lambda row: not notes[row])[:MOST_ROWS]
        sheet = Sheet(of, shown)
        lines = [(sheet.label(row), notes[row], sheet.row(row)) for row in shown]
        sides += [Side(of, sheet.headers(), lines, len(members) - len(shown))] if members else []
    return {"label": CHANGES[change], "sides": sides, "row": rows[0] if rows else None}
