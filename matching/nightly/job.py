"""A nightly run, from its start to the target."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.core.exceptions import PermissionDenied
from django.db import transaction

from access.models import User, require_sight
from access.viewer import acting_as
from matching import jobs, runs
from matching.engine.work import Work
from matching.kinds import Summary
from matching.models import Extract, Job, NightlyRun, Plan, Project, Run
from matching.nightly import checks, connections, extracts
from tabular.columns import list_names
from tabular.database_writer import check_database, write_database
from tabular.errors import InputError
from tabular.models import Upload
from tabular.options import IfExists

POLL_SECONDS = 0.2

PerformRun = Callable[[Run, Callable[[Run, Work], Summary]], None]


@transaction.atomic
def start(project: Project, user: User, table: Upload | None = None, *, force: bool = False) -> NightlyRun:
    """`table` is a new version of the project's own. With `force`, no check refuses the run."""
    project.lock()
    if project.nightly_runs.filter(state__in=runs.ACTIVE).exists():
        raise InputError(f"A nightly run of “{project}” is still going. Wait for it, or stop it.")
    require_sight(project.table, project.other_table, project.knowledge_base)
    if table and extracts.of(project.table):  # Later nights would use that file again, and never the database.
        raise InputError(f"“{project}” reads its table from a database, so it takes no file.")
    for source in _sources(project):
        extracts.location(source)
    if (plan := plan_of(project)).tables:
        connections.url_for(plan.connection, "write")
    return jobs.queue(NightlyRun(project=project, user=user, given_table=table.pk if table else None, is_forced=force))


def cancel(job: NightlyRun) -> None:
    """Once it has begun to write, it is left to finish: it could not say whether the target had changed."""
    with transaction.atomic():
        job = NightlyRun.objects.select_for_update().get(pk=job.pk)
        if job.is_active and not job.began_writing:
            jobs.cancel(job)
            if job.run:
                jobs.cancel(job.run)


def plan_of(project: Project) -> Plan:
    return Plan.objects.filter(project=project).first() or Plan(project=project)


def perform(job: NightlyRun, work: Work, perform_run: PerformRun) -> Summary:
    """A second attempt carries on with the run that the first began."""
    job.folder.rmdir()
    if job.began_writing:
        raise InputError("It was interrupted while writing. The target holds all of its rows or none: check which.")
    plan, _ = Plan.objects.get_or_create(project=job.project)
    with _as_its_user(job):
        work.part(0, 0.2, "Reading the source")
        _check_target(job, plan)
        run = job.run or _start_run(job, plan)
    _see_through(run, work.part(0.2, 0.8, "Running the project"), perform_run)
    rate = checks.match_rate(run)
    with _as_its_user(job):
        if not job.is_forced:
            checks.check_rate(plan, rate)
        written = _write(job, plan, run, work.part(0.8, 1, "Writing to the target")) if plan.tables else {}
    Plan.objects.filter(pk=plan.pk).update(usual_rate=rate)
    _forget_old_runs(plan)
    return {"match_rate": round(rate, 2), "written": written}


@contextmanager
def _as_its_user(job: NightlyRun) -> Iterator[None]:
    """A grant or a membership that was withdrawn after the start counts."""
    try:
        with acting_as(User.objects.get(pk=job.user_id).viewer):
            require_sight(job.project)
            yield
    except PermissionDenied as error:
        raise InputError(str(error)) from None
    except checks.RefusedError:
        _mark(job, was_refused=True)
        raise


def _mark(job: NightlyRun, **changes: object) -> None:
    """Only the attempt that holds the job may go on."""
    if not NightlyRun.everyones.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt).update(**changes):
        raise jobs.StoppedError


def _sources(project: Project) -> list[Extract]:
    return [source for table in (project.table, project.other_table) if (source := extracts.of(table))]


def _if_exists(plan: Plan) -> IfExists:
    return "append" if plan.if_exists == "append" else "replace"


def _check_target(job: NightlyRun, plan: Plan) -> None:
    if plan.tables:
        sources = [extracts.location(source) for source in _sources(job.project)]
        check_database(plan.tables.values(), connections.url_for(plan.connection, "write"), _if_exists(plan), sources)


def _start_run(job: NightlyRun, plan: Plan) -> Run:
    project = job.project
    try:
        table = _given(job, plan) if job.given_table else _read_again(job, plan, project.table)
        other = project.other_table and _read_again(job, plan, project.other_table)
        with transaction.atomic():
            project.lock()
            now = Project.objects.get(pk=project.pk)
            if (now.table_id, now.other_table_id) != (project.table_id, project.other_table_id):
                raise InputError("Someone gave the project another table while its source was being read.")
            if plan.usual_rate is None and now.current_run:
                plan.usual_rate = checks.match_rate(now.current_run)
                plan.save(update_fields=["usual_rate"])
            table.members.add(*project.table.members.all())
            if other and project.other_table:
                other.members.add(*project.other_table.members.all())
            now.table, now.other_table = table, other
            run = runs.start(now, job.user.username)
            _mark(job, run=run)
    except Exception:
        extracts.delete_unused(extracts.read_for(project))
        raise
    return run


def _given(job: NightlyRun, plan: Plan) -> Upload:
    if not (table := Upload.objects.filter(pk=job.given_table or 0).first()):
        raise InputError("The table that was given has been deleted.")
    if not job.is_forced:
        checks.check_source(plan, job.project.table, table.row_count, table.columns)
    return table


def _read_again(job: NightlyRun, plan: Plan, earlier: Upload) -> Upload:
    """The table as its database now has it. One that came from a file, or has not changed, is used again."""
    source = extracts.of(earlier)
    rows = extracts.read(source) if source else None
    if not job.is_forced:
        shape = (earlier.row_count, earlier.columns) if rows is None else (len(rows), rows.columns)
        checks.check_source(plan, earlier, *shape)
    if source is None or rows is None or (rows.schema == (kept := earlier.table()).schema and rows.equals(kept)):
        return earlier
    again = Extract(connection=source.connection, table=source.table, query=source.query, read_for=job.project)
    return extracts.keep(again, earlier.name, rows, earlier.notation)


def _see_through(run: Run, work: Work, perform_run: PerformRun) -> None:
    """Do the run here unless another worker has it. Merely waiting could fill every worker with jobs that wait."""

    def report_to_both(run: Run, its: Work) -> Summary:
        def progress(stage: str, share: float) -> None:
            its.progress(stage, share)
            work.report(share)

        return run.project.kind.perform(run, replace(its, progress=progress))

    while run.is_active:
        work.report(run.progress)
        if run.state == Job.State.QUEUED:
            perform_run(run, report_to_both)
        else:
            time.sleep(POLL_SECONDS)
        try:
            run.refresh_from_db()
        except Run.DoesNotExist:
            raise InputError(f"Run {run.number} was deleted, so nothing was written.") from None
    if not run.is_done:
        raise InputError(run.failure or f"Run {run.number} was cancelled, so nothing was written.")


def _write(job: NightlyRun, plan: Plan, run: Run, work: Work) -> dict[str, int]:
    offered = run.project.kind.downloads(run)
    if lacking := [name for name in plan.tables if name not in offered]:
        raise InputError(f"The run has no result {list_names(lacking)} to write. Change the nightly run's target.")
    frames = {table: offered[name].table() for name, table in plan.tables.items()}
    url = connections.url_for(plan.connection, "write")
    work.report(0.3)
    _mark(job, began_writing=True)
    write_database(frames, url, _if_exists(plan))
    return {table: len(frame) for table, frame in frames.items()}


def _forget_old_runs(plan: Plan) -> None:
    """Only those that nightly runs made."""
    if plan.runs_kept:
        made = plan.project.runs.filter(pk__in=plan.project.nightly_runs.values("run"))
        old = [run for run in made[plan.runs_kept :] if not runs.why_not_delete(run)]
        given = plan.project.nightly_runs.filter(run__in=old).values("given_table")
        tables = [*extracts.read_for(plan.project), *Upload.objects.filter(pk__in=given)]
        for run in old:
            runs.delete_run(run)
        extracts.delete_unused(list(dict.fromkeys(tables)))
