"""Starting, recovering and deleting a project's runs."""

import shutil
from pathlib import Path

from django.db import transaction

from access.models import require_sight
from kb import drafts
from matching import jobs
from matching.models import Job, Project, Run
from matching.nightly import extracts
from tabular import uploads
from tabular.errors import InputError
from tabular.models import Upload

ACTIVE = [Job.State.QUEUED, Job.State.RUNNING]


@transaction.atomic
def start(project: Project, who: str) -> Run:
    """Save the project and queue a run of it, in place of any that is unfinished."""
    require_sight(project.table, project.other_table, project.knowledge_base)
    project.save()
    project.lock()
    for unfinished in project.runs.filter(state__in=ACTIVE):
        jobs.cancel(unfinished)
    kb, latest = project.knowledge_base, project.latest_run
    run = Run(
        project=project,
        number=latest.number + 1 if latest else 1,
        table=project.table,
        other_table=project.other_table,
        version=(kb.latest_version or drafts.publish(kb, who)) if kb else None,
        settings=project.settings,
        started_by=who,
    )
    return jobs.queue(run)


def recover(*, alone: bool = False) -> None:
    """Revive the jobs whose leases have run out. A worker that starts `alone` knows that nobody has any of them."""
    for model in Job.kinds():
        for job in model._base_manager.filter(state__in=ACTIVE).order_by("pk"):
            jobs.revive(job, abandoned=alone)
        jobs.clear_up_cancelled(model)


def why_not_delete(run: Run) -> str | None:
    if run.is_current():
        return "This run holds the project's current results. Run the project again first, or delete the project."
    return None


def delete_run(run: Run) -> None:
    if refusal := why_not_delete(run):
        raise InputError(refusal)
    _delete(run, run.folder)


def own_tables(project: Project) -> list[Upload]:
    """Those that its user could delete once the project is gone."""
    ours: set[Project | Run] = {project, *project.runs.all()}
    ids = {pk for user in ours for pk in (user.table_id, user.other_table_id) if pk}
    return [table for table in Upload.objects.filter(pk__in=ids) if set(uploads.users(table)) <= ours]


@transaction.atomic
def delete_project(project: Project, *, with_tables: bool = False) -> None:
    """The rows that its nightly runs read always go with it, unless something else uses them."""
    tables = dict.fromkeys(extracts.read_for(project) + (own_tables(project) if with_tables else []))
    _delete(project, project.folder)
    extracts.delete_unused(list(tables))


def _delete(thing: Project | Run, folder: Path) -> None:
    thing.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
