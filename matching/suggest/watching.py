"""A page that stands for its latest job: it starts it, shows its progress, and then shows what it found."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from matching import jobs
from matching.models import Job, Run
from matching.review.sheet import Sheet
from matching.views.runs import watch


@transaction.atomic
def restart(request: HttpRequest, earlier: QuerySet[Any], job: Job) -> HttpResponse:
    """A worker that has one of the earlier jobs stops when it finds that gone."""
    earlier.delete()
    jobs.queue(job)
    return (
        HttpResponse(headers={"HX-Refresh": "true"})
        if "HX-Request" in request.headers
        else redirect(request.get_full_path())
    )


def show(request: HttpRequest, job: Job | None, template: str, **context: object) -> HttpResponse:
    if not job:
        return render(request, template, context)
    jobs.revive(job)
    return watch(request, job, template, **context)


def with_cells(run: Run, pairs: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each pair of a left and a right row, with the headers and lines of a table that shows them."""
    listed = list(pairs)
    sheet = Sheet(run, [pair[end] for pair in listed for end in ("left", "right")])
    shown = []
    for pair in listed:
        a, b = pair["left"], pair["right"]
        lines = [(row, sheet.label(row), sheet.row(row, against=a + b - row)) for row in (a, b)]
        shown.append(pair | {"headers": sheet.headers(), "lines": lines})
    return shown
