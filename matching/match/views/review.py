"""The review: a page of clusters, and one cluster in full."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import polars as pl
from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from matching.engine.clustering.decisions import Decisions
from matching.match.views.acting import Outcome, act, respond
from matching.models import Decision, Run
from matching.review import queue, reopened
from matching.review.blocks import blocks, lone_block
from matching.review.clusters import Review, current
from matching.review.graph import link_graph
from matching.review.ledger import DECISION_ID, ledger_at
from matching.review.sheet import Sheet
from matching.views.paging import paged
from matching.views.runs import finished_run

CLUSTERS_A_PAGE = 10
LINES_IN_A_LIST = 5
ROWS_A_PAGE = 50
MOST_DECISIONS_SHOWN = 10
LABELS = {
    "queue": "To review",
    "reopened": "Reopened",
    "sample": "Sample",
    "open": "Not approved",
    "approved": "Approved",
    "all": "All clusters",
    "unmatched": "Unmatched rows",
}


class SelectionForm(forms.Form):
    show = forms.ChoiceField(choices=LABELS)
    order = forms.ChoiceField(choices={name: label for name, (label, _) in queue.ORDERS.items()})
    q = forms.CharField(max_length=500)
    rule = forms.IntegerField(min_value=0, max_value=10_000)
    lowest = forms.FloatField()
    highest = forms.FloatField()
    smallest = forms.IntegerField(min_value=0, max_value=10**9)
    largest = forms.IntegerField(min_value=0, max_value=10**9)
    conflict = forms.ChoiceField(choices={"yes": "yes", "no": "no"})


def selection_of(request: HttpRequest) -> queue.Selection:
    """Whatever the URL leaves out, or gets wrong, takes its default."""
    form = SelectionForm(request.GET)
    form.is_valid()
    return queue.Selection(**form.cleaned_data)


def clusters(request: HttpRequest, pk: int) -> HttpResponse:
    run, selection = finished_run(pk, "match"), selection_of(request)
    outcome = act(request, run, selection)
    review = current(run)
    matching, views, asked = selection.matching(review), queue.views_of(run, review), reopened.waiting(run, review)
    counts = matching.select(**{name: view.sum() for name, view in views.items()}).row(0, named=True)
    counts |= {"unmatched": None} | ({"reopened": len(asked)} if run.summary["reopened"] else {})
    if selection.show not in counts:
        selection = replace(selection, show="queue")
    context: dict[str, Any] = {
        "selection": selection,
        "views": [(name, label, counts[name]) for name, label in LABELS.items() if name in counts],
        "counts": counts,
        "rules": review.stored.document.rules,
        "orders": [(name, label) for name, (label, _) in queue.ORDERS.items()],
    }
    if selection.show == "unmatched":
        context |= _unmatched(request, run, selection.unmatched(review))
    elif selection.show == "reopened":
        page, part = paged(request, asked, CLUSTERS_A_PAGE)
        context |= {"page": page, "questions": reopened.questions(run, part)}
    else:
        wanted = queue.approvable(selection.show, views)
        context |= matching.select(to_approve=wanted.sum(), tally=queue.tally(wanted)).row(0, named=True)
        page = Paginator(range(counts[selection.show]), CLUSTERS_A_PAGE).get_page(request.GET.get("page"))
        shown = matching.select(*queue.ORDERED_BY, shown=views[selection.show]).filter("shown")
        pivots = selection.page(shown, (page.number - 1) * CLUSTERS_A_PAGE, CLUSTERS_A_PAGE)
        context |= {"page": page} | _listed(request, run, review, selection, pivots, outcome)
    return respond(request, "review.html", run, outcome, **context)


def cluster(request: HttpRequest, pk: int, row: int) -> HttpResponse:
    """The cluster that a row is in, or the row alone."""
    run, search = finished_run(pk, "match"), selection_of(request).q
    if row >= run.summary["rows"]:
        raise Http404
    outcome = act(request, run)
    review = current(run)
    rows = [*(outcome.in_view[:1] if outcome else []), row]
    homes = review.pivots_of(rows)
    pivot = next((homes[each] for each in rows if each in homes), None)
    if pivot is None:
        block = lone_block(run, review, row)
        return respond(request, "cluster.html", run, outcome, cluster=block, decisions=_decisions(run, review, [row]))
    members = review.members_of([pivot])
    page = Paginator(range(len(members) - 1), ROWS_A_PAGE).get_page(request.GET.get("page"))
    [block] = blocks(run, review, [pivot], slice(page.start_index() - 1, page.end_index()), search, all_columns=True)
    context = {"cluster": block, "page": page, "search": search, "graph": link_graph(run, review, members)}
    return respond(request, "cluster.html", run, outcome, decisions=_decisions(run, review, members["row"]), **context)


def get_ready(request: HttpRequest, pk: int) -> HttpResponse:
    """Asked for as a review page opens, so that the first decision finds the links and the kernels loaded."""
    run = finished_run(pk, "match")
    review = current(run)
    ledger_at(run, review.revision)
    if len(smallest := review.clusters.bottom_k(1, by="size")):
        review.stored.recluster(smallest["pivot"].to_numpy(), Decisions())
    return HttpResponse(status=204)


def _listed(
    request: HttpRequest,
    run: Run,
    review: Review,
    selection: queue.Selection,
    pivots: list[int],
    outcome: Outcome | None,
) -> dict[str, Any]:
    # A cluster that is being worked on stays in its place, though a decision has changed how doubtful it is.
    homes = review.pivots_of(outcome.in_view) if outcome and outcome.in_view else {}
    staying = list(dict.fromkeys(homes[row] for row in outcome.in_view if row in homes)) if outcome else []
    place = int(at) if (at := request.POST.get("place", "")[:3]).isdecimal() else 0
    pivots = [pivot for pivot in pivots if pivot not in staying]
    pivots[place:place] = staying
    listed = blocks(run, review, pivots, slice(LINES_IN_A_LIST), selection.q)
    onward = urlencode({"q": selection.q, "list": request.GET.urlencode()})  # A cluster's page leads back to this list.
    return {"blocks": listed, "stay": staying[0] if staying else None, "onward": onward}


def _unmatched(request: HttpRequest, run: Run, rows: pl.Series) -> dict[str, Any]:
    page, part = paged(request, rows.to_frame(), ROWS_A_PAGE)
    shown = part.to_series().to_list()
    sheet = Sheet(run, shown)
    return {
        "page": page,
        "headers": sheet.headers(),
        "lone": [(row, sheet.label(row), sheet.row(row)) for row in shown],
    }


def _decisions(run: Run, review: Review, rows: pl.Series | list[int]) -> list[Decision]:
    ids = ledger_at(run, review.revision).about(rows).select(DECISION_ID.unique()).to_series()
    return list(Decision.objects.filter(pk__in=ids.top_k(MOST_DECISIONS_SHOWN)).defer("lines", "withdraws"))
