"""Projects of every kind."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, Router, Status
from pydantic import Field

from matching import runs
from matching.models import Project
from matchwell.rest.runs import RunReply, run_reply
from matchwell.rest.set_up import AnyProject, set_up
from matchwell.rest.shapes import Name, Page, Paging, Reply

router = Router(tags=["Projects"])


class ProjectReply(Reply):
    id: int
    name: str
    kind: str
    table: int
    other_table: int | None
    knowledge_base: int | None
    settings: dict[str, Any]
    created: datetime
    current_run: int | None = Field(description="The latest run that has results.")


def project_reply(project: Project) -> ProjectReply:
    run = project.current_run
    return ProjectReply(
        id=project.pk,
        name=project.name,
        kind=project.kind_name,
        table=project.table_id,
        other_table=project.other_table_id,
        knowledge_base=project.knowledge_base_id,
        settings=project.settings,
        created=project.created,
        current_run=run.pk if run else None,
    )


@router.get("/projects", response=Page[ProjectReply])
def list_projects(request: HttpRequest, window: Paging, name: Name | None = None) -> Any:
    """All, or those of this name in any letter case."""
    return window.of_query(Project.objects.filter(name__iexact=name) if name else Project.objects.all(), project_reply)


@router.post("/projects", response={201: ProjectReply})
def create_project(request: HttpRequest, described: Body[AnyProject]) -> Any:
    """It is saved, and not yet run."""
    project = set_up(Project(kind_name=described.kind), described, request.user.get_username())
    project.save()
    return Status(201, project_reply(project))


@router.get("/projects/{int:project_id}", response=ProjectReply)
def get_project(request: HttpRequest, project_id: int) -> Any:
    return project_reply(get_object_or_404(Project, pk=project_id))


@router.patch("/projects/{int:project_id}", response=ProjectReply)
def change_project(request: HttpRequest, project_id: int, described: Body[AnyProject]) -> Any:
    """For its next run. What is left out stays as it is."""
    project = set_up(get_object_or_404(Project, pk=project_id), described, request.user.get_username())
    project.save(force_update=True)
    return project_reply(project)


@router.delete("/projects/{int:project_id}", response={204: None})
def delete_project(request: HttpRequest, project_id: int, with_tables: bool = False) -> None:
    """With its runs, results and decisions; and `with_tables`, the tables that nothing else uses."""
    runs.delete_project(get_object_or_404(Project, pk=project_id), with_tables=with_tables)


@router.get("/projects/{int:project_id}/runs", response=Page[RunReply])
def list_runs(request: HttpRequest, project_id: int, window: Paging) -> Any:
    return window.of_query(get_object_or_404(Project, pk=project_id).runs.all(), run_reply)


@router.post("/projects/{int:project_id}/runs", response={202: RunReply})
def start_run(request: HttpRequest, project_id: int) -> Any:
    """In place of any run that is unfinished. Ask for the run until its `state` is neither queued nor running."""
    return Status(202, run_reply(runs.start(get_object_or_404(Project, pk=project_id), request.user.get_username())))
