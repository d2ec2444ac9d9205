"""The project's log of decisions."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from matching.match.views.acting import act, respond
from matching.views.runs import finished_run


def log(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    outcome = act(request, run)
    decisions = run.project.decisions.filter(undoes=None).select_related("undone").defer("lines", "withdraws")
    page = Paginator(decisions, 50).get_page(request.GET.get("page"))
    return respond(request, "decisions.html", run, outcome, page=page, tab="decisions")
