"""Listing, creating, setting up and deleting projects."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from matching import runs
from matching.kinds import KINDS, kind_named
from matching.models import Project, Run
from matching.nightly import extracts


def index(request: HttpRequest) -> HttpResponse:
    page = Paginator(Project.objects.select_related("table"), 25).get_page(request.GET.get("page"))
    rows = [(project, run := project.latest_run, outcome(run)) for project in page]
    return render(request, "matching/projects.html", {"page": page, "rows": rows, "kinds": _kinds()})


def choose_kind(request: HttpRequest) -> HttpResponse:
    return render(request, "matching/new.html", {"kinds": _kinds()})


def create(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    return kind_named(kind).set_up(request, Project(kind_name=kind))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Project, pk=pk).latest_run
    return redirect(run) if run else redirect("matching:settings", pk)


def set_up(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    return project.kind.set_up(request, project)


def history(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    listed = project.runs.select_related("table", "version__knowledge_base").defer("version__document")
    page = Paginator(listed, 25).get_page(request.GET.get("page"))
    rows = [(run, outcome(run)) for run in page]
    return render(request, "matching/runs.html", {"project": project, "page": page, "rows": rows})


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    if request.method == "POST":
        runs.delete_project(project, with_tables="with_tables" in request.POST)
        messages.success(request, f"Deleted “{project}”.")
        return redirect("matching:list")
    tables = [table for table in runs.own_tables(project) if table not in extracts.read_for(project)]
    context = {"object": project, "cancel_url": project.get_absolute_url(), "tables": tables}
    return render(request, "matching/delete.html", context)


def outcome(run: Run | None) -> str:
    return run.project.kind.outcome(run) if run and run.is_done else ""


def _kinds() -> list[tuple[str, object]]:
    return [(name, kind_named(name)) for name in KINDS]
