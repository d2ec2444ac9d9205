"""The Celery tasks. They carry a job's id at most, so one that is lost or delivered twice does no harm."""

from collections.abc import Callable

from celery import shared_task
from django.apps import apps

from matching import exports, jobs
from matching.engine.work import Work
from matching.grouping.run import regroup
from matching.kinds import Summary
from matching.models import Audit, Export, NightlyRun, Regrouping, Run, Study, SuggestedRules
from matching.nightly import job as nightly
from matching.spreading import helper
from matching.suggest.work import study, suggest


@shared_task
def perform(model: str, pk: int) -> None:
    match job := apps.get_model(model).objects.filter(pk=pk).first():
        case Run():
            _perform_run(job, job.project.kind.perform)
        case NightlyRun():
            jobs.perform(job, lambda job, work: nightly.perform(job, work, _perform_run))
        case Audit() if audit := job.run.project.kind.audit:
            jobs.perform(job, lambda job, work: audit(job.run, work))
        case Export():
            jobs.perform(job, exports.perform)
        case Regrouping():
            regroup(job)
        case SuggestedRules():
            jobs.perform(job, suggest)
        case Study():
            jobs.perform(job, study)


@shared_task
def help_out() -> None:
    helper.help_out()


def _perform_run(run: Run, work: Callable[[Run, Work], Summary]) -> None:
    jobs.perform(run, work, then=_finish)


def _finish(run: Run) -> None:
    run.project.kind.finish(run)
    if run.project.kind.audit:
        jobs.queue(Audit(run=run))
