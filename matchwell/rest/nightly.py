"""Saved connections, and nightly runs."""

from typing import Any, Literal, cast

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, Router, Status
from pydantic import Field

from access.models import User
from matching.models import NightlyRun, Plan, Project
from matching.nightly import connections, extracts, job
from matching.nightly.forms import PlanForm
from matchwell.rest.runs import JobReply, job_fields
from matchwell.rest.set_up import require_valid
from matchwell.rest.shapes import Id, Name, Page, Paging, Reply, Request, Text
from matchwell.rest.tables import TableReply
from tabular.columns import list_names
from tabular.errors import InputError
from tabular.models import Upload

router = Router(tags=["Nightly runs"])


class ConnectionReply(Reply):
    id: int
    name: str
    may_read: bool
    may_write: bool


class Source(Request):
    table: Text = Field("", description="A table or view.")
    query: Text = Field("", description="In place of a table.")
    name: Name | None = None


class Planned(Request):
    refuses_empty: bool = True
    refuses_lost_column: bool = True
    largest_jump: float | None = Field(10, description="Of the match rate, in percentage points.")
    connection: Id | None = None
    tables: dict[Name, Name] = Field({}, description="The database table that each download goes to.")
    if_exists: Literal["replace", "append"] | None = None
    runs_kept: int | None = None


class Start(Request):
    table: Id | None = Field(None, description="A new version of the project's table.")
    force: bool = Field(False, description="Go on where a check would refuse.")


class NightlyReply(JobReply):
    run: int | None
    was_refused: bool = Field(description="Whether it failed because a check refused it.")


def nightly_reply(nightly: NightlyRun) -> NightlyReply:
    own = {"project": nightly.project_id, "started_by": nightly.user.username, "run": nightly.run_id}
    return NightlyReply(**job_fields(nightly) | own, was_refused=nightly.was_refused)


@router.get("/connections", response=list[ConnectionReply])
def list_connections(request: HttpRequest) -> Any:
    """Those that you are granted. Administrators define them in the browser."""
    readable, writable = list(connections.granted("read")), list(connections.granted("write"))
    return [
        ConnectionReply(id=each.pk, name=each.name, may_read=each in readable, may_write=each in writable)
        for each in dict.fromkeys(readable + writable)
    ]


@router.post("/connections/{int:connection_id}/tables", response={201: TableReply})
def read_table(request: HttpRequest, connection_id: int, source: Body[Source]) -> Any:
    """A project that uses this table reads it again in each nightly run."""
    connection = get_object_or_404(connections.granted("read"), pk=connection_id)
    return Status(201, extracts.take(connection, source.name or "", table=source.table, query=source.query))


@router.get("/projects/{int:project_id}/nightly-plan", response=Planned)
def get_plan(request: HttpRequest, project_id: int) -> Any:
    return _planned(job.plan_of(get_object_or_404(Project, pk=project_id)))


@router.put("/projects/{int:project_id}/nightly-plan", response=Planned)
def set_plan(request: HttpRequest, project_id: int, planned: Body[Planned]) -> Any:
    """`tables` may name the downloads of the project's current run."""
    plan = job.plan_of(get_object_or_404(Project, pk=project_id))
    if plan.connection:
        connections.require_grant(plan.connection, "write")
    form = PlanForm(plan, planned.model_dump() | {f"table-{name}": table for name, table in planned.tables.items()})
    if unknown := [name for name in planned.tables if name not in form.results]:
        raise InputError(
            f"The project has no result '{unknown[0]}'. It has {list_names(list(form.results)) or 'none yet'}."
        )
    if planned.tables and not planned.connection:
        raise InputError("Give the connection that the tables are in.")
    require_valid(form)
    return _planned(form.save())


@router.get("/projects/{int:project_id}/nightly-runs", response=Page[NightlyReply])
def list_nightly_runs(request: HttpRequest, project_id: int, window: Paging) -> Any:
    return window.of_query(get_object_or_404(Project, pk=project_id).nightly_runs.select_related("user"), nightly_reply)


@router.post("/projects/{int:project_id}/nightly-runs", response={202: NightlyReply})
def start_nightly_run(request: HttpRequest, project_id: int, start: Body[Start]) -> Any:
    """Read the project's database sources afresh, check them, run it, check its match rate, and write its target."""
    project = get_object_or_404(Project, pk=project_id)
    table = get_object_or_404(Upload, pk=start.table) if start.table else None
    return Status(202, nightly_reply(job.start(project, cast(User, request.user), table, force=start.force)))


@router.get("/nightly-runs/{int:nightly_id}", response=NightlyReply)
def get_nightly_run(request: HttpRequest, nightly_id: int) -> Any:
    return nightly_reply(get_object_or_404(NightlyRun, pk=nightly_id))


@router.post("/nightly-runs/{int:nightly_id}/cancel", response=NightlyReply)
def cancel_nightly_run(request: HttpRequest, nightly_id: int) -> Any:
    """One that has begun to write is left to finish."""
    job.cancel(get_object_or_404(NightlyRun, pk=nightly_id))
    return get_nightly_run(request, nightly_id)


def _planned(plan: Plan) -> Planned:
    own = {name: getattr(plan, name) for name in Planned.model_fields if name != "connection"}
    return Planned(**own | {"connection": plan.connection_id, "if_exists": plan.if_exists or None})
