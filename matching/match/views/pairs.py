"""Two rows side by side: why they matched, or why not, and which rows a cluster might still take."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString

from matching.engine.explain import RuleScore
from matching.match.views.acting import act, respond
from matching.match.views.review import selection_of
from matching.models import Run
from matching.review.clusters import among, current, signature
from matching.review.rows import search_rows
from matching.review.sheet import Sheet, find_row
from matching.review.verdict import verdict
from matching.review.waterfall import waterfalls
from matching.views.runs import finished_run
from tabular.errors import InputError

MOST_OFFERED = 8


@dataclass(frozen=True)
class Candidate:
    row: int
    label: str
    cells: SafeString
    scored: RuleScore
    pivot: int
    size: int
    seen: str


def explain(request: HttpRequest, pk: int, a: int, b: int) -> HttpResponse:
    run = _run_with(pk, a, b)
    return render(request, "matching/match/partials/explanation.html", {"run": run, **_explained(run, a, b)})


def why_not(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    outcome = act(request, run)
    typed = [request.GET.get(side, "").strip() for side in "ab"]
    context: dict[str, Any] = {"tab": "why", "typed": typed}
    if all(typed):
        try:
            a, b = find_row(run, typed[0]), find_row(run, typed[1], is_right=True)
            if a == b:
                raise InputError("Name two different rows.")
            sheet = Sheet(run, [a, b], all_columns=True)
            rows = [(row, sheet.label(row), sheet.row(row, against=a + b - row)) for row in (a, b)]
            context |= _explained(run, a, b) | {"headers": sheet.headers(), "rows": rows}
        except InputError as error:
            context["problem"] = str(error)
    return respond(request, "why_not.html", run, outcome, **context)


def candidates(request: HttpRequest, pk: int, row: int) -> HttpResponse:
    """Rows outside a cluster: those that the search finds, or else those that match one of its own."""
    run, search = _run_with(pk, row), selection_of(request).q
    review = current(run)
    members = review.members_of([row])
    if search:
        found = search_rows(run.folder, search)
    else:
        found = pl.concat(
            [members["rival"].drop_nulls(), review.members.filter(among("rival", [row, *members["row"]]))["row"]]
        )
    found = found.filter(~found.is_in([row, *members["row"]])).unique(maintain_order=True)
    rows = found.head(MOST_OFFERED).to_list()
    sheet, homes = Sheet(run, [row, *rows]), review.pivots_of(rows)
    offered = []
    for other, scores in zip(
        rows, review.stored.explain_pairs([(row, other) for other in rows]) if rows else [], strict=True
    ):
        theirs = review.members_of([homes.get(other, other)])
        cells, best = sheet.row(other, against=row), waterfalls(scores)[0].scored
        offered.append(
            Candidate(other, sheet.label(other), cells, best, homes.get(other, other), len(theirs), signature(theirs))
        )
    offered.sort(key=lambda candidate: -candidate.scored.score)
    context = {"run": run, "row": row, "label": sheet.label(row), "search": search, "headers": sheet.headers()}
    context |= {"offered": offered, "more": len(found) - len(rows)}
    return render(request, "matching/match/partials/candidates.html", context)


def _explained(run: Run, a: int, b: int) -> dict[str, Any]:
    review, sheet = current(run), Sheet(run, [a, b])
    rules = waterfalls(review.stored.explain(a, b))
    said = verdict(run, review, a, b, rules[0].scored)
    return {"a": a, "b": b, "left": sheet.label(a), "right": sheet.label(b), "waterfalls": rules, "verdict": said}


def _run_with(pk: int, *rows: int) -> Run:
    run = finished_run(pk, "match")
    if max(rows) >= run.summary["rows"]:
        raise Http404
    return run
