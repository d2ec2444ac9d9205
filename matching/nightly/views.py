"""Reading a table from a database, and a project's nightly run."""

from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.models import User
from kb.views.saving import posted
from matching import runs
from matching.models import Project
from matching.nightly import checks, connections, extracts, job
from matching.nightly.forms import PlanForm, SourceForm
from tabular.errors import InputError, without_flags

LISTED = 10


def from_database(request: HttpRequest) -> HttpResponse:
    """As the upload page does, it passes `?next=` on to the table's preview."""
    form = SourceForm(posted(request))
    if form.is_valid():
        try:
            table = extracts.take(**form.cleaned_data)
        except InputError as error:
            form.add_error(None, without_flags(error))
        else:
            return redirect(reverse("tabular:preview", args=[table.pk], query=request.GET))
    context = {"form": form, "cancel_url": reverse("tabular:list"), "is_granted": connections.granted("read").exists()}
    return render(request, "matching/nightly/source.html", context | {"section": "tabular"})


def page(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    plan, latest = job.plan_of(project), list(project.nightly_runs.select_related("user", "run")[:LISTED])
    # Or they could aim someone else's nightly run at another table, or turn its checks off.
    is_locked = plan.connection is not None and plan.connection not in connections.granted("write")
    if plan.connection and request.method == "POST":
        connections.require_grant(plan.connection, "write")
    form = PlanForm(plan, posted(request))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved the nightly run's settings.")
        return redirect(request.path)
    current = project.current_run
    context = {
        "project": project,
        "plan": plan,
        "form": form,
        "is_locked": is_locked,
        "may_write": connections.granted("write").exists(),
        "sources": [(table, extracts.of(table)) for table in (project.table, project.other_table) if table],
        "rate": checks.match_rate(current) if plan.usual_rate is None and current else plan.usual_rate,
        "latest": latest,
    }
    return render(request, "matching/nightly/page.html", context)


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    try:
        job.start(project, cast(User, request.user), force="force" in request.POST)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("matching:nightly", pk)


@require_POST
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    for unfinished in get_object_or_404(Project, pk=pk).nightly_runs.filter(state__in=runs.ACTIVE):
        job.cancel(unfinished)
    return redirect("matching:nightly", pk)
