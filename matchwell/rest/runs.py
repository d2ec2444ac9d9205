"""Runs and their downloads."""

import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import Field

from matching import exports, jobs, runs
from matching.models import Job, Run
from matching.views.projects import outcome
from matchwell.rest.shapes import Reply
from tabular.errors import InputError
from tabular.options import Format
from tabular.write import write_table

router = Router(tags=["Runs"])

_A_FILE = {"responses": {200: {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}}}


class Step(Reply):
    name: str
    seconds: float


class JobReply(Reply):
    id: int
    project: int
    state: Job.State
    stage: str
    progress: float = Field(description="From 0 to 1.")
    failure: str
    steps: list[Step]
    started_by: str
    created: datetime
    started: datetime | None
    finished: datetime | None
    summary: dict[str, Any]


class RunReply(JobReply):
    number: int
    outcome: str


class DownloadReply(Reply):
    name: str
    label: str
    description: str


def job_fields(job: Job) -> dict[str, Any]:
    names = ("id", "state", "stage", "progress", "failure", "created", "started", "finished", "summary")
    steps = [Step(name=name, seconds=seconds) for name, seconds in job.steps]
    return {name: getattr(job, name) for name in names} | {"steps": steps}


def run_reply(run: Run) -> RunReply:
    own = {"project": run.project_id, "number": run.number, "started_by": run.started_by, "outcome": outcome(run)}
    return RunReply(**job_fields(run) | own)


def with_results(run_id: int, *kinds: str) -> Run:
    run = get_object_or_404(Run.objects.select_related("project", "table"), pk=run_id)
    if kinds and run.project.kind_name not in kinds:
        raise InputError(f"This is for a '{kinds[0]}' project, and the run is of a '{run.project.kind_name}' project.")
    if not run.is_done:
        raise InputError(f"The run has no results: its state is '{run.state}'.")
    return run


@router.get("/runs/{int:run_id}", response=RunReply)
def get_run(request: HttpRequest, run_id: int) -> Any:
    return run_reply(get_object_or_404(Run, pk=run_id))


@router.post("/runs/{int:run_id}/cancel", response=RunReply)
def cancel_run(request: HttpRequest, run_id: int) -> Any:
    """A run that is over stays as it is."""
    jobs.cancel(get_object_or_404(Run, pk=run_id))
    return get_run(request, run_id)


@router.delete("/runs/{int:run_id}", response={204: None})
def delete_run(request: HttpRequest, run_id: int) -> None:
    runs.delete_run(get_object_or_404(Run, pk=run_id))


@router.get("/runs/{int:run_id}/downloads", response=list[DownloadReply])
def list_downloads(request: HttpRequest, run_id: int) -> Any:
    run = with_results(run_id)
    return [{"name": name, **vars(each)} for name, each in run.project.kind.downloads(run).items()]


@router.get("/runs/{int:run_id}/downloads/{slug:name}", openapi_extra=_A_FILE)
def download(request: HttpRequest, run_id: int, name: str, format: Format = "csv", raw: bool = False) -> FileResponse:
    """A table as the review leaves it. `raw` writes CSV with no guard on cells that a spreadsheet would run."""
    run = with_results(run_id)
    if not (wanted := run.project.kind.downloads(run).get(name)):
        raise Http404
    copy = tempfile.TemporaryFile(dir=run.folder)  # noqa: SIM115  # The response closes it, which removes it.
    with tempfile.TemporaryDirectory(dir=run.folder) as folder:
        write_table(wanted.table(), path := Path(folder, f"{name}.{format}"), raw=raw)
        with path.open("rb") as written:
            shutil.copyfileobj(written, copy)
    copy.seek(0)
    return FileResponse(copy, as_attachment=True, filename=exports.file_name(run, name, format))
