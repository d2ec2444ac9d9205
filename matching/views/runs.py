"""Starting, watching, cancelling and deleting runs."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from kb import drafts
from matching import jobs, runs
from matching.models import Job, Project, Run


def finished_run(pk: int, kind: str | None = None) -> Run:
    """The run behind a page of results."""
    found = (
        Run.objects.select_related("project", "table", "version")
        .defer("version__document")
        .filter(state=Run.State.DONE)
    )
    return get_object_or_404(found.filter(project__kind_name=kind) if kind else found, pk=pk)


def watch(request: HttpRequest, job: Job, template: str, **context: object) -> HttpResponse:
    """A job's page. Its progress bar polls the same URL, and has the page reloaded when the job is over."""
    if "HX-Request" not in request.headers:
        return render(request, template, {"job": job, **context})
    if job.is_active:
        return render(request, "matching/partials/progress.html", {"job": job})
    return HttpResponse(headers={"HX-Refresh": "true"})


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    if "publish" in request.POST and project.knowledge_base:
        drafts.publish(project.knowledge_base, request.user.get_username())
    return redirect(runs.start(project, request.user.get_username()))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    jobs.revive(run)
    if run.is_done and request.headers.get("HX-Trigger") != "progress":
        return run.project.kind.results(request, run)
    return watch(request, run, "matching/progress.html", run=run)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    jobs.cancel(run)
    return redirect(run)


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    back, refusal = reverse("matching:runs", args=[run.project_id]), runs.why_not_delete(run)
    if request.method == "POST" and not refusal:
        runs.delete_run(run)
        messages.success(request, f"Deleted run {run.number}.")
        return redirect(back)
    consequence = "Its results go with it. Review decisions belong to the project, and stay."
    context = {"object": run, "cancel_url": back, "consequence": consequence, "refusal": refusal}
    return render(request, "confirm_delete.html", context)
